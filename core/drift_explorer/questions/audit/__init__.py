"""Has an allocation locked in, and where should the next visits go?"""
