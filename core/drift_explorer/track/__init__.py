"""`track`: running a command on two plans, side by side.

Each guarantee of docs/track.md has one home: `folders`; `isolation`, with `startup` and `watch`;
`revisions`; and `gate`, with `tries`.
"""
