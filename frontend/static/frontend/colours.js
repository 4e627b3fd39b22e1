/** Colours marked spans by label. The content security policy forbids doing so in the markup. */
export function colourLabels() {
  /** @type {NodeListOf<HTMLElement>} */
  const labels = document.querySelectorAll("#label-colours [data-name]");
  const colours = new Map([...labels].map(({ dataset }) => [dataset.name, dataset.colour]));
  /** @type {NodeListOf<HTMLElement>} */
  const marks = document.querySelectorAll("mark[data-label]");
  for (const mark of marks) {
    mark.style.setProperty("--colour", colours.get(mark.dataset.label) ?? null);
  }
}
