"""Word lists, the trie over them, factoids, and the taggers that need no training."""
