"""The Django project: settings, workers, command line and the apps."""
