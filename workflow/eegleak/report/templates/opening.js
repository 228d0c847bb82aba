// Open the section that a link leads to, and every section for print. The page reads without this.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  const own = target.querySelector(":scope > details");
  for (let fold = own ?? target.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
  target.scrollIntoView();
}
reveal(location.hash);
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const fold of folded) fold.open = true;
});
addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)));
