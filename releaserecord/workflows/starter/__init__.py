"""How a new bundle comes about. One list of questions serves the `interview`, and the file with TODOs.

`mapping_questions` and `release_questions` hold the list, and `starter` goes through it.
"""
