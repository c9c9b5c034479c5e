// Keeps the control under a resting pointer in its place while the page changes around it. If that
// cannot be done, because the control itself has gone, the click that was meant for it goes nowhere.
import { controlAt, refuseClick } from "./control";

interface Aim {
  control: HTMLElement;
  /** Where the pointer found it, and what it said then. */
  box: DOMRect;
  words: string;
  address: string;
  /** False once the reader has used the keyboard, which may scroll. */
  pinned: boolean;
}

let aim: Aim | undefined;
/** The control that the reader has just used. Whatever happens there next is their own doing. */
let used: DOMRect | undefined;
let point = { x: -1, y: -1 };
/** How many more frames may bring the effects of the last change, such as a list that scrolls to its end. */
let settling = 0;
/** What scrolling could not make up for. */
let slack: { scroller: HTMLElement; pixels: number } | undefined;
let slackTimer: number | undefined;

const slackLasts = 1000;

/** Starts watching, and returns the way to stop. */
export function keepAim() {
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  addEventListener("pointermove", move, options);
  addEventListener("click", click, options);
  addEventListener("wheel", letGo, { ...options, passive: true });
  addEventListener("dragstart", letGo, options);
  addEventListener("keydown", () => aim && (aim.pinned = false), options);
  addEventListener("scroll", scrolled, options);
  const changes = new MutationObserver(changed);
  changes.observe(document.body, { subtree: true, childList: true, characterData: true, attributeFilter: ["style"] });
  return () => {
    stop.abort();
    changes.disconnect();
  };
}

/** Whether the pointer rests on a control inside this element, which must then not scroll by itself. */
export const aimsInto = (element: Element | null) => !!aim?.pinned && !!element?.contains(aim.control);

/** A button that another's act has turned from Pause into Resume is no longer the same control. */
const wordsOf = (control: Element) =>
  control.matches("button:not([aria-haspopup])") ? (control.ariaLabel ?? control.textContent) : "";

const within = ({ left, right, top, bottom }: DOMRect) =>
  point.x >= left && point.x <= right && point.y >= top && point.y <= bottom;

function intact({ control, box, words }: Aim) {
  const now = control.getBoundingClientRect();
  return Math.hypot(now.x - box.x, now.y - box.y) < 2 && wordsOf(control) === words;
}

function move({ pointerType, buttons, clientX: x, clientY: y, target }: PointerEvent) {
  if (pointerType === "touch" || buttons) return;
  point = { x, y };
  if (used && within(used)) return;
  used = undefined;
  // A hand that trembles is still aiming at what was there.
  if (aim?.address === location.href && within(aim.box) && !intact(aim)) return;
  const control = controlAt(target);
  if (!control) return letGo();
  aim = {
    control,
    box: control.getBoundingClientRect(),
    words: wordsOf(control),
    address: location.href,
    pinned: true,
  };
  if (!slack?.scroller.contains(control)) return giveSlackBack();
  clearTimeout(slackTimer);
  slackTimer = undefined;
}

function click(event: MouseEvent) {
  const [meant, hit] = [aim, controlAt(event.target)];
  // A click with no count comes from the keyboard.
  if (event.detail === 0) return;
  point = { x: event.clientX, y: event.clientY };
  used = hit?.getBoundingClientRect();
  letGo();
  if (!hit || meant?.address !== location.href || intact(meant)) return;
  if (hit !== meant.control || wordsOf(hit) !== meant.words) refuseClick(event);
}

function letGo() {
  aim = undefined;
  // Not at once, since the pointer may only be crossing the gap between two buttons.
  if (slack) slackTimer ??= window.setTimeout(giveSlackBack, slackLasts);
}

/** A scroll that no change has caused is the reader's own. */
function scrolled({ target }: Event) {
  if (settling > 0) pin();
  else if (aim && target instanceof Node && target.contains(aim.control) && !intact(aim)) letGo();
}

function changed() {
  if (!aim) return;
  pin();
  if (settling === 0) requestAnimationFrame(settle);
  settling = 3;
}

function settle() {
  pin();
  if (--settling > 0) requestAnimationFrame(settle);
}

function pin() {
  if (!aim?.pinned || !aim.control.isConnected || aim.address !== location.href) return;
  const { control, box } = aim;
  const drift = () => control.getBoundingClientRect().top - box.top;
  const scroller = control.closest<HTMLElement>(".overflow-y-auto");
  if (!scroller || control.offsetHeight === 0 || Math.abs(drift()) < 1) return;
  setSlack(scroller, 0);
  scroller.scrollTop += drift();
  if (Math.abs(drift()) >= 1) setSlack(scroller, -drift());
}

function setSlack(scroller: HTMLElement, pixels: number) {
  if (pixels === (slack?.pixels ?? 0)) return;
  slack = pixels ? { scroller, pixels } : undefined;
  for (const child of scroller.children) {
    if (child instanceof HTMLElement) child.style.translate = pixels ? `0 ${pixels}px` : "";
  }
}

function giveSlackBack() {
  clearTimeout(slackTimer);
  slackTimer = undefined;
  if (slack) setSlack(slack.scroller, 0);
}
