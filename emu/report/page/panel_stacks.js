// The deepest use of each stack.

function drawStacks() {
  const stacks = shown.now?.profile.run.stacks || [];
  if (!stacks.length) return [];
  return [
    table([["stack", "name"], ...numberHeadings("bytes"), ["below", ""]], stacks.map(({ name, top, bytes }) =>
      element("tr", {}, nameCell(name), numberCell(bytes),
        textCell(`0x${top.toString(16).padStart(8, "0")}`, "faint")))),
    remark("Each is the deepest of the whole run."),
  ];
}

panels.push({ id: "stacks", title: "Stacks", order: 52, watches: [], draw: drawStacks });
