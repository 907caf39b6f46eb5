# Nothing that api/ records is gone, and nothing new is missing from it.
scripts/api
