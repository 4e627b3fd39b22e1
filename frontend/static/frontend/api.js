/** Calls to the REST API with the browser's login. */

/** An answer other than 2xx. A network failure is a `TypeError`, as with `fetch`. */
export class ApiError extends Error {
  /** @param {number} status @param {{code?: string, message?: string}} [error] */
  constructor(status, error) {
    super(error?.message ?? interpolate(gettext("The server answered with error %s."), [status]));
    this.status = status;
    this.code = error?.code ?? "";
  }
}

export const csrfToken = () => /(?:^|; )zhuanming_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";

/** @param {number} status @param {string} text @returns {any} */
export function parseAnswer(status, text) {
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
