/** Goes on with a search whose page ran out of time, and hides the fields that a fix does not use. */

async function fillPage() {
  /** @type {HTMLAnchorElement | null} */
  let link;
  const list = document.querySelector("#hits ol");
  while (list && (link = document.querySelector("#onward [role=status] + a"))) {
    const response = await fetch(link.href).catch(() => null);
    const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
    const onward = page.getElementById("onward");
    // The link stays, so that the reader can try it.
    if (!onward) return document.querySelector("#onward [role=status]")?.remove();
    list.append(...page.querySelectorAll("#hits li"));
    if (list.children.length >= Number(list.getAttribute("data-full"))) {
      onward.querySelector("[role=status]")?.remove();
    }
    document.getElementById("onward")?.replaceWith(onward);
    document.dispatchEvent(new Event("refreshed"));
  }
}

/** @type {HTMLSelectElement | null} */
const action = document.querySelector("#fix-bar [name=action]");

function showFields() {
  for (const field of document.querySelectorAll("#fix-bar [data-for]")) {
    field.toggleAttribute("hidden", !field.getAttribute("data-for")?.includes(action?.value ?? ""));
  }
}

action?.addEventListener("change", showFields);
addEventListener("pageshow", showFields);
fillPage();

// The fix applies what its preview showed, so a changed tick is previewed at once.
const longerNames = /** @type {HTMLFormElement | null} */ (document.getElementById("longer-names"));
longerNames?.addEventListener("change", () => longerNames.submit());
