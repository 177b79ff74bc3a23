"""How much of an oracle's gain does a policy recover?"""
