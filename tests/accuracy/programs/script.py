class Tree:
    def __init__(self, key):
        self.key, self.left, self.right = key, None, None

    def add(self, key):
        side = "left" if key < self.key else "right"
        if getattr(self, side):
            getattr(self, side).add(key)
        else:
            setattr(self, side, Tree(key))


with open("short", encoding="ascii") as file:
    words = file.read().split()
tree, counts = Tree("m"), {}
for word in words:
    if word not in counts:
        tree.add(word)
    counts[word] = counts.get(word, 0) + 1
print(sorted(f"{count:5} {word}" for word, count in counts.items())[-5:])
