// Watches the Tab key go through a page. Evaluates to what the test then asks.
() => {
  const CONTROLS = `a[href], button, input, select, textarea, summary, [tabindex="0"],
    [role=button], [role=link], [role=tab], [role=option], [role=checkbox]`;
  const shown = (element) => element.checkVisibility({ visibilityProperty: true });
  const all = (selector) => [...document.querySelectorAll(selector)].filter(shown);
  const describe = (element) => element.outerHTML.slice(0, 120);
  const ring = (element) => {
    const { outlineStyle, outlineWidth, boxShadow } = getComputedStyle(element);
    return (outlineStyle !== "none" && parseFloat(outlineWidth) > 0) || boxShadow !== "none";
  };
  const isCovered = (element) =>
    [...element.getClientRects()].every(({ left, right, top, bottom }) =>
      [0.1, 0.5, 0.9].every((part) => {
        const y = Math.max(top, 0) + part * (Math.min(bottom, innerHeight) - Math.max(top, 0));
        return !element.contains(document.elementFromPoint((left + right) / 2, y));
      }),
    );

  const reached = new Set();
  const faults = new Set();
  let rounds = 0;
  addEventListener("keyup", () => {
    const element = document.activeElement;
    if (element === document.body) return;
    if (element.matches(".skip-link")) rounds++;
    // The editor shows its focus on a name or as a caret; a date field, on one of its parts.
    const marksItself = element.matches("[role=application], [type=date]");
    if (!marksItself && !ring(element)) faults.add(`no visible focus: ${describe(element)}`);
    if (isCovered(element)) faults.add(`the focus is covered: ${describe(element)}`);
    reached.add(element);
  });

  for (const folded of all("details")) folded.open = true;
  const controls = () => all(CONTROLS).filter((element) => !element.matches(":disabled"));
  /** Arrow keys move within a group of radio buttons. */
  const isReached = (control) =>
    reached.has(control) ||
    (control.type === "radio" && [...reached].some(({ name }) => name === control.name));
  /** In the editor and the reading view, their own keys do what clicks do. */
  const onlyClickable = (element) =>
    getComputedStyle(element).cursor === "pointer" &&
    !element.closest(`${CONTROLS}, label, [role=application], .reader .line`);

  return {
    count: controls().length,
    hasComeRound: () => rounds > 1,
    faults: () => [
      ...faults,
      ...controls().filter((each) => !isReached(each)).map((each) => `not reached: ${describe(each)}`),
      ...all("body *").filter(onlyClickable).map((each) => `for the mouse only: ${describe(each)}`),
    ],
  };
};
