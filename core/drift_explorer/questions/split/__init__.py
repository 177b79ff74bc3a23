"""How much of a score change did the system earn?"""
