"""General widgets and layouts. Those that edit a scene are in `gui.controls`."""
