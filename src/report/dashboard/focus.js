// Keeps the keyboard's place while the page is drawn again.
"use strict";

const CONTROLS = "a, button, select, input, summary";
const focusable = (part) => [...part.querySelectorAll(CONTROLS)];

// Works on any element, without making it a stop for the Tab key.
function focusOn(element) {
  if (!element.matches(CONTROLS)) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

// The focus goes to the element's successor: the one with its id, or else in its position.
function keepingFocus(draw) {
  const focused = document.activeElement;
  const part = focused?.closest("section, #where, #filters");
  const position = part && focusable(part).indexOf(focused);
  draw();
  if (!part || (focused.isConnected && !focused.closest("[hidden]"))) return;
  const successors = [document.getElementById(focused.id), focusable(part)[position], part];
  const shown = successors.find((element) => element && !element.closest("[hidden]"));
  focusOn(shown ?? document.querySelector("main"));
}
