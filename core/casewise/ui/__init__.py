"""The app shell, shared widgets and charts."""
