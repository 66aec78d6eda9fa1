// Deciding who gets a key press: the field or button that has the focus, or the page.

// Holding one of these down repeats it. Any other key acts once, so that a key held a moment too
// long cannot go on to change something else.
const REPEATING = /^(arrow.*|[-+=zy])$/;

// `plain` and `withControl` map a key's name to its action. `ofBehaviour(event)` gives the action
// for a behaviour's key, and `busy()` says that keys must wait.
export function setUpKeys({ plain, withControl, ofBehaviour, busy }) {
  function actionFor(event, key) {
    // A dialog's field can keep the focus for a moment after the dialog has closed.
    const target = event.target.closest("dialog") ? document.body : event.target;
    if (event.altKey || busy() || document.querySelector("dialog[open]")) return null;
    if (target.matches("input:not([type])")) return key === "escape" && (() => target.blur());
    if (target.matches("button, summary, input") && [" ", "enter"].includes(key)) return null;
    if (event.ctrlKey || event.metaKey) return withControl[key];
    return ofBehaviour(event) ?? plain[key];
  }

  addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase() ?? ""; // a browser that fills in a form sends no key
    const action = actionFor(event, key);
    if (action || (key === "enter" && event.repeat)) event.preventDefault();
    if (action && (!event.repeat || REPEATING.test(key))) action(event);
  });

  // A control that was clicked gives the focus up, or Space and Enter would press it again. That
  // comes first, since a dialog returns the focus to whatever had it when the dialog opened.
  addEventListener(
    "click",
    (event) => event.detail && event.target.closest("button, summary")?.blur(),
    { capture: true },
  );
}
