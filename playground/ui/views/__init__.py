"""A folder for each page. Its page.py has `show`, which is handed the tab's session."""
