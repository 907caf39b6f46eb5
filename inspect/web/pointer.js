// A pane holds still while the pointer is on one of its buttons, so a click picks what the user saw.

/** @type {Element | null} */
let pointedAt = null;

document.addEventListener("pointerover", ({ target }) => {
  pointedAt = /** @type {Element} */ (target).closest(".pane button");
  for (const pane of document.querySelectorAll(".pane")) pane.classList.toggle("paused", holdsStill(pane));
});

document.addEventListener("pointerout", ({ relatedTarget }) => {
  if (relatedTarget) return; // a pointerover follows
  pointedAt = null;
  document.querySelector(".pane.paused")?.classList.remove("paused");
});

/** @param {Element} pane */
export const holdsStill = (pane) => pane.contains(pointedAt);
