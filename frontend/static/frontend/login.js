/** When a login has ended, lets the same person log in again without leaving the page. */
import { ApiError, csrfToken } from "./api.js";

const LOGIN = "/login/";
/** @type {Promise<boolean> | null} */
let asking = null;

/** @param {Response} response */
export const isLoginPage = (response) => new URL(response.url).pathname === LOGIN;

/** @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {object} properties @param {(Node | string)[]} children */
function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** Gives the reason if it failed. @param {HTMLFormElement} form */
async function tryLogin(form) {
  try {
    await fetch(LOGIN); // Sets the cookie, if that has gone too.
    const [body, headers] = [new FormData(form), { "X-CSRFToken": csrfToken() }];
    const fields = new URLSearchParams([...body].map(([name, value]) => [name, String(value)]));
    const answer = await fetch(LOGIN, { method: "POST", body: fields, headers, redirect: "manual" });
    if (answer.type === "opaqueredirect") {
      if ((await fetch("/api/v1/me/")).ok) return "";
      open("/password/");
      return gettext("This password was handed out. Choose your own in another tab, then type that one here.");
    }
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const said = page.querySelectorAll(answer.ok ? "main .error" : "main :is(h1, h1 + p)");
    return [...said].map((line) => line.textContent).join("\n") || new ApiError(answer.status).message;
  } catch {
    return gettext("The server does not answer. Try again.");
  }
}

/** @returns {Promise<boolean>} */
function ask() {
  const login = make("input", { name: "username", autocomplete: "username", readOnly: true });
  login.value = document.body.dataset.login ?? "";
  const password = make("input", { name: "password", type: "password", autocomplete: "current-password" });
  password.autofocus = true;
  const problem = make("p", { className: "error lines", role: "alert" });
  const cancel = make("button", { type: "button", onclick: () => dialog.close() }, gettext("Cancel"));
  const form = make(
    "form",
    { className: "stack" },
    make("h2", { id: "log-in-title" }, gettext("Your login has ended")),
    make("p", {}, gettext("Log in again to go on. What you have entered is kept.")),
    make("label", {}, gettext("Login"), login),
    make("label", {}, gettext("Password"), password),
    problem,
    make("div", { className: "row" }, make("button", { className: "primary" }, gettext("Log in")), cancel),
  );
  const dialog = make("dialog", { id: "log-in", className: "card narrow" }, form);
  dialog.setAttribute("aria-labelledby", "log-in-title");
  // A password must not be read as the editor's commands.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    problem.textContent = await tryLogin(form);
    if (problem.textContent) return password.select();
    // Django changes the token at every login.
    for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.setAttribute("value", csrfToken());
    dialog.close("in");
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      asking = null;
      resolve(dialog.returnValue === "in");
    };
  });
}

/** False if the reader declines. */
export const logInAgain = () => (asking ??= ask());

/** Makes a call that the reader has asked for, and again if it lacked only a login.
 * @template T @param {() => Promise<T>} call */
export async function loggedIn(call) {
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.code === "csrf") await fetch(LOGIN);
    else if (error.status !== 401 || !(await logInAgain())) throw error;
    return call();
  }
}
