"""Figures for papers, as PNG, SVG or PDF. Each module imports Matplotlib only if it draws."""
