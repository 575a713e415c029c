// Takes a photograph that is chosen, dropped or pasted.

import { element, typed } from "./dom.js";

/**
 * @param {(file: File) => void} onFile
 * @param {(message: string) => void} onRefusal
 */
export function connectIntake(onFile, onRefusal) {
  const input = typed("file", HTMLInputElement);
  const cover = element("drop-cover");

  /** @param {FileList} files */
  function take(files) {
    // The server judges the content, so a file of no stated type is still worth sending.
    onFile([...files].find((file) => file.type.startsWith("image/")) ?? files[0]);
  }

  for (const id of ["choose", "choose-another"]) {
    element(id).addEventListener("click", () => input.click());
  }
  input.addEventListener("change", () => {
    if (input.files?.length) take(input.files);
    // Otherwise, choosing the same file again would raise no event.
    input.value = "";
  });

  document.addEventListener("paste", ({ clipboardData }) => {
    if (clipboardData?.files.length) take(clipboardData.files);
  });

  // The pointer enters the next element before it leaves the last, so the two events are counted.
  let entered = 0;
  document.addEventListener("dragenter", (event) => {
    entered++;
    cover.hidden = !event.dataTransfer?.types.includes("Files");
  });
  document.addEventListener("dragleave", () => {
    entered = Math.max(entered - 1, 0);
    if (!entered) cover.hidden = true;
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    entered = 0;
    cover.hidden = true;
    if (event.dataTransfer?.files.length) take(event.dataTransfer.files);
    else onRefusal("That was not a file. Save the picture, or copy it and paste it here.");
  });
}
