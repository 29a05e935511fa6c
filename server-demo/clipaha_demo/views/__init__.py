"""One blueprint for each thing that a visitor can do."""
