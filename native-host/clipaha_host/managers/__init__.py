"""One module for each password manager, behind the interface in interface.py."""
