/** Calls to the REST API with the browser's login. */

/** An answer other than 2xx. A network failure is a `TypeError`, as with `fetch`. */
export class ApiError extends Error {
  /** @param {number} status
   * @param {{code?: string, message?: string, fields?: Record<string, string[]>}} [error] */
  constructor(status, error) {
    // The API's own message names fields by their paths, which mean nothing to a reader.
    const problems = [...new Set(Object.values(error?.fields ?? {}).flat())].join(" ");
    super(problems || error?.message || interpolate(gettext("The server answered with error %s."), [status]));
    this.fields = error?.fields ?? {};
    this.status = status;
    this.code = error?.code ?? "";
  }
}

export const csrfToken = () => /(?:^|; )zhuanming_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";

/** @param {number} status @param {string} text @returns {any} */
function parseAnswer(status, text) {
  if (status >= 200 && status < 300) return status === 204 ? null : JSON.parse(text);
  throw new ApiError(status, text.startsWith("{") ? JSON.parse(text).error : undefined);
}

/** @param {string} method @param {string} url @param {unknown} [body] Sent as JSON.
 * @param {RequestInit} [options] @returns {Promise<any>} */
export async function request(method, url, body, options) {
  const response = await fetch(url, {
    method,
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: body === undefined ? undefined : JSON.stringify(body),
    ...options,
  });
  return parseAnswer(response.status, await response.text());
}

/** `fetch` cannot report how much of a file has been sent.
 * @param {string} url @param {Record<string, any>} values @param {(share: number) => void} report */
export async function upload(url, values, report) {
  const body = new FormData();
  for (const [name, value] of Object.entries(values)) body.append(name, value);
  const sending = new XMLHttpRequest();
  sending.open("POST", url);
  sending.setRequestHeader("X-CSRFToken", csrfToken());
  sending.upload.onprogress = ({ loaded, total }) => report(loaded / total);
  await new Promise((resolve, reject) => {
    sending.onload = resolve;
    sending.onerror = reject;
    sending.send(body);
  });
  return parseAnswer(sending.status, sending.responseText);
}
