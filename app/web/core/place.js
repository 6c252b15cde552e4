// What the user has focused, typed, scrolled to or taken hold of outlasts a redraw.

const HELD = CSS.supports("selector(:open)") ? "[type=range]:active, select:open" : "[type=range]:active";

/** Whether a slider is being dragged, or a menu is open. Neither can be handed to a new element. */
export const isHeld = (element) => Boolean(element.querySelector(HELD));

/** A figure is known by its name, and anything else by its place. */
function scrollers(element) {
  let others = 0;
  const all = [...element.querySelectorAll(".scroll, pre")];
  return new Map(all.map((each) => [each.closest("figure")?.dataset.figure ?? others++, each]));
}

/** Run `replace`, and then put the user back in the elements that have the same `data-key`. */
export function keepPlace(element, replace) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const scrolled = [...scrollers(element)]
    .map(([key, { scrollLeft, scrollTop }]) => [key, scrollLeft, scrollTop])
    .filter(([, left, top]) => left || top);
  replace();
  const successors = scrolled.length > 0 && scrollers(element);
  for (const [key, left, top] of scrolled) successors.get(key)?.scrollTo(left, top);

  const heir = focused?.dataset?.key && element.querySelector(`[data-key="${CSS.escape(focused.dataset.key)}"]`);
  if (!heir) return;
  heir.focus({ preventScroll: true });
  if (heir.type !== "text") return;
  heir.value = focused.value;
  heir.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}
