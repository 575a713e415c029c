// Shows a failure in words, with what may put it right: a token, or another try.

import { ApiError, setToken } from "./api.js";
import { element, onSubmit, setText, typed } from "./dom.js";

const token = typed("token", HTMLInputElement);
let retry = () => {};

export function hideProblem() {
  element("problem").hidden = true;
  setText("problem-text", "");
}

/**
 * @param {unknown} error
 * @param {() => void} [action] Repeats what failed.
 */
export function showProblem(error, action = () => {}) {
  const status = error instanceof ApiError ? error.status : null;
  retry = action;
  element("problem").hidden = false;
  setText("problem-text", error instanceof Error ? error.message : String(error));
  element("retry").hidden = !(status === 0 || status === 429 || Number(status) >= 500);
  element("token-form").hidden = status !== 401;
  if (status === 401) token.focus();
}

export function connectProblem() {
  const tryAgain = () => {
    hideProblem();
    retry();
  };
  element("dismiss").addEventListener("click", hideProblem);
  element("retry").addEventListener("click", tryAgain);
  onSubmit("token-form", () => {
    setToken(token.value.trim());
    token.value = "";
    tryAgain();
  });
}
