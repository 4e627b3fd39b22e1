"""When to stop, what to do next, where the models err, and who worked how long."""
