/**
 * A live update that moves, covers or removes the focused element would send a keyboard back to the
 * top of the page. This keeps the focus on the element, or else on the nearest region around it. It is
 * never handed to a neighbour, which might be the next question's approval.
 */
export function keepFocus(root: HTMLElement): void {
  let held: HTMLElement[] = [];
  root.addEventListener("focusin", (event) => {
    held = event
      .composedPath()
      .filter((one) => one instanceof HTMLElement)
      .filter((one, index) => index === 0 || one.getAttribute("tabindex") === "-1");
  });
  document.addEventListener("pointerdown", () => (held = []));
  new MutationObserver(() => {
    const { activeElement } = document;
    if (activeElement === document.body || activeElement?.closest("[inert]"))
      held
        .find((one) => one.isConnected && !one.closest("[inert]"))
        ?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
