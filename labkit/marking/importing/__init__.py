"""Importing marks: from an edited gradebook, another marks folder, or an earlier labkit."""
