"""The pages: views, templates, scripts, styles and translations."""
