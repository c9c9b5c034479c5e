// A finger gives no warning of where it will land. So a tap on a control that has only just moved goes nowhere.
import { controlAt, controls, refuseClick } from "./control";

/** About how long a person takes to see a change and hold back a finger that is on its way. */
const reaction = 500;

let seen = new WeakMap<Element, { top: number; movedAt: number }>();
/** Until then, whatever moves follows from the reader's own scrolling, typing or tapping. */
let ownUntil = 0;
let surveyTimer: number | undefined;
let frames = 0;
let suspect = false;

/** Starts watching, and returns the way to stop. */
export function guardTaps() {
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  const changes = new MutationObserver(changed);
  if (matchMedia("(any-pointer: coarse)").matches) {
    changes.observe(document.body, { subtree: true, childList: true, attributeFilter: ["style"] });
    addEventListener("pointerdown", land, options);
    addEventListener("click", click, options);
    addEventListener("input", own, options);
    addEventListener("touchmove", own, { ...options, passive: true });
    addEventListener("scroll", () => performance.now() < ownUntil && own(), options);
  }
  return () => {
    stop.abort();
    changes.disconnect();
  };
}

function land({ pointerType, target }: PointerEvent) {
  const control = pointerType === "touch" && controlAt(target);
  suspect = !!control && performance.now() - (seen.get(control)?.movedAt ?? -Infinity) < reaction;
}

function click(event: MouseEvent) {
  if (suspect) refuseClick(event);
  suspect = false;
  own();
}

function own() {
  ownUntil = performance.now() + reaction;
  seen = new WeakMap();
  clearTimeout(surveyTimer);
  surveyTimer = window.setTimeout(changed, reaction);
}

/** It looks for a few frames, since a list may scroll only after it has changed. */
function changed() {
  if (frames === 0) requestAnimationFrame(survey);
  frames = 3;
}

function survey() {
  if (--frames > 0) requestAnimationFrame(survey);
  const now = performance.now();
  if (now < ownUntil) return;
  const found = [...document.querySelectorAll(controls)].map((control) => {
    const [top, old] = [control.getBoundingClientRect().top, seen.get(control)];
    return { control, top, old, moved: !!old && Math.abs(top - old.top) > 2 };
  });
  // A new control that has pushed others aside stands where one of them stood.
  const pushed = found.some(({ moved }) => moved);
  for (const { control, top, old, moved } of found) {
    seen.set(control, { top, movedAt: moved || (pushed && !old) ? now : (old?.movedAt ?? -Infinity) });
  }
}
