"""Records: their saved format, and the journal that keeps them safe."""
