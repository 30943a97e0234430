// Appended to a page. It chooses the second function, prints what it sees as a line of JSON, and closes the window.

async function drawn() {
  do await new Promise((resolve) => setTimeout(resolve, 20));
  while (document.querySelector("[aria-busy=true]"));
}

addEventListener("load", async () => {
  const text = (selector) => findAll(selector)[0]?.textContent;
  await drawn();
  findAll("#functions tbody button")[1]?.click();
  await drawn();
  dump(`seen ${JSON.stringify({
    failure: text("main > .warning"),
    total: text("#summary .figure"),
    self: text("#code .figure"),
    frames: findAll(".frame").filter(({ offsetWidth }) => offsetWidth > 0).length,
    instructions: findAll("[aria-label=Assembly] tr[tabindex]").length,
    isInSight: byId("code").getBoundingClientRect().top < innerHeight / 2,
  })}\n`);
  close();
});
