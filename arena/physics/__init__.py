"""Compiled building blocks that every sport shares. Only + − × ÷ √ in float32, so every CPU gives the same bits."""
