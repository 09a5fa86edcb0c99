"""The panel of sliders."""
