@"%~dp0python.exe" -I -m labkit %*
