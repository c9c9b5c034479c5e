// The half of the walk that runs inside the page, where a step costs no round trip to the test.

/** The topmost layer, which is a menu, a picker or a dialog by its title, or else the page, with the names of its controls. */
export interface Sight {
  layer: string;
  picker: boolean;
  form: boolean;
  controls: string[];
}

interface Walker {
  /** Uses the named controls in turn, and gives up at one that is not there. "everything" stands for all of a form's. */
  use: (names: string[]) => Promise<Sight | undefined>;
  /** Submits any open dialog, closes whatever is left, and makes sure of the address. */
  leaveFor: (address: string) => Promise<Sight>;
}

declare global {
  interface Window {
    walker: Walker;
  }
}

/** It is sent to the browser as text, so it can use nothing outside itself. */
export function installWalker() {
  const layers = "[role=menu], [role=dialog], [role=alertdialog]";
  const clickable = "a[href], button, summary, [role=menuitem], [role=option], [type=checkbox], [type=radio], select";
  const reads = /\.(get|list|count|check|diff|read|search|report|insights|versions|transcript|me)$/;
  let [open, eventDue] = [0, 0];

  const send = window.fetch.bind(window);
  window.fetch = async (input, init) => {
    // A write has had its effect once its event has come. A few writes have none.
    if (init?.method === "POST" && typeof input === "string" && !reads.test(input)) eventDue = performance.now() + 500;
    open++;
    try {
      const response = await send(input, init);
      if (!response.ok) eventDue = 0;
      await response.clone().blob();
      return response;
    } finally {
      open--;
    }
  };
  window.WebSocket = class extends WebSocket {
    constructor(url: string | URL) {
      super(url);
      this.addEventListener("message", () => (eventDue = 0));
    }
  };

  // The application's short pauses, before it reads again or searches, would add up to minutes.
  const later = window.setTimeout.bind(window);
  let pauseEnds = 0;
  Reflect.set(window, "setTimeout", (action: () => void, delay = 0) => {
    if (delay < 100 || delay > 400) return later(action, delay);
    pauseEnds = performance.now() + 20;
    return later(action, 20);
  });

  async function settle() {
    for (let calm = 0; calm < 2;) {
      await new Promise((tick) => later(tick, 10));
      const busy = document.querySelector("[role=progressbar][aria-label=Loading], [aria-busy=true]");
      calm = open > 0 || busy || performance.now() < Math.max(eventDue, pauseEnds) ? 0 : calm + 1;
    }
  }

  const top = () => [...document.querySelectorAll<HTMLElement>(layers)].at(-1);
  /** Numbers tell apart only tasks, runs and lines of one kind. */
  const plain = (text: string) =>
    text
      .replace(/\b(run|ask|file)_\w+/g, "#")
      .replace(/\d+/g, "#")
      .replace(/\s+/g, " ")
      .trim();

  /** A name that starts with "common" belongs to a control that is the same wherever it shows. */
  function nameOf(control: HTMLElement) {
    if (control instanceof HTMLAnchorElement) {
      return `link ${control.pathname}${control.search}`;
    }
    const label = control.ariaLabel ?? (control.closest("label") ?? control).textContent;
    // A picker is the same whatever it shows, but for a status, on which its options depend.
    const name = plain(control.ariaHasPopup && !label.startsWith("Status") ? label.replace(/:.*/, "") : label);
    const inThread = control.closest("section")?.querySelector("h2")?.textContent === "Activity";
    const common = top() ? /^(Close|Cancel|Copy link)$/.test(name) : inThread || !control.closest("main");
    // A card goes by its kind, and not by the title that follows its task's key.
    const card = plain(control.closest("article, [role=group]")?.ariaLabel ?? "").replace(/#.*/, "#");
    return `${common ? "common " : ""}${name.slice(0, 60)}${card && ` in ${card}`}`;
  }

  function controls() {
    const found = [...(top() ?? document.body).querySelectorAll<HTMLElement>(clickable)].filter(
      (control) =>
        !control.matches(":disabled, [inert] *, [aria-live=polite] *") &&
        !control.matches("[data-side] [role=option]:has(.lucide-check)") &&
        control.checkVisibility() &&
        (!(control instanceof HTMLAnchorElement) || control.origin === location.origin),
    );
    return new Map(found.reverse().map((control) => [nameOf(control), control]));
  }

  const filled = new WeakSet<Element>();

  /** Writes in every field, since some buttons wait for words and some forms send only what has changed. */
  async function fill() {
    const scope = top() ?? document.querySelector("main");
    const fields = scope?.querySelectorAll<HTMLInputElement>(
      "textarea, input:is(:not([type]), [type=text], [type=password])",
    );
    // Nonsense in place of a commit would stop every submission.
    const untouched = [...(fields ?? [])].filter(
      (field) =>
        !field.matches("[role=combobox], [readonly]") &&
        !/^(Pushed branch|Commit)/.test(field.labels?.[0]?.textContent ?? "") &&
        !(filled.has(field) && field.value),
    );
    for (const field of untouched) {
      filled.add(field);
      // React hears of a value only if it is set past the element's own property.
      Reflect.set(Object.getPrototypeOf(field) as object, "value", `${field.value}keepwalking`, field);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    if (untouched.length > 0) await settle();
  }

  async function press(control: HTMLElement) {
    if (control instanceof HTMLSelectElement) {
      control.selectedIndex = control.length - 1;
      control.dispatchEvent(new Event("change", { bubbles: true }));
    } else if (control.ariaHasPopup === "menu") {
      control.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true, pointerType: "mouse" }));
    } else control.click();
    await settle();
    await fill();
  }

  async function escape() {
    document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
    await settle();
  }

  function look(): Sight {
    const layer = top();
    const title = layer?.ariaLabel ?? layer?.querySelector("h2")?.textContent ?? layer?.role ?? "";
    const picker = !!layer?.matches("[data-side]:has([role=listbox])");
    return {
      layer: plain(title),
      picker,
      form: !!layer?.querySelector("form"),
      controls: [...controls().keys()].reverse(),
    };
  }

  /** What a dialog's controls choose takes effect when it is submitted, so one submission can try them all. */
  async function workThroughForm() {
    const used = new Set(["common Close", "common Cancel"]);
    const isNext = ([name, control]: [string, HTMLElement]) => !used.has(name) && !control.matches("a, [type=submit]");
    for (let next; top() && (next = [...controls()].findLast(isNext));) {
      used.add(next[0]);
      await press(next[1]);
      if (!look().picker) continue;
      const [lastOption] = controls().values();
      await (lastOption ? press(lastOption) : escape());
    }
  }

  // Nobody watches, and painting would take most of the time.
  addEventListener("DOMContentLoaded", () => (document.documentElement.style.opacity = "0"));

  window.walker = {
    async use(names) {
      if (names.length === 0 || top()) await settle().then(fill);
      for (const name of names) {
        if (name === "everything") {
          await workThroughForm();
          continue;
        }
        const control = controls().get(name);
        if (!control) return undefined;
        await press(control);
      }
      return look();
    },
    async leaveFor(address) {
      for (let tries = 0, submitted: Element | undefined; top() && tries < 8; tries++) {
        const submit = top()?.querySelector<HTMLElement>("button[type=submit]:enabled");
        if (!submit || submit === submitted) await escape();
        else await press((submitted = submit));
      }
      if (location.pathname + decodeURIComponent(location.search) !== address) history.pushState(null, "", address);
      do await settle();
      while (!document.querySelector("h1"));
      await fill();
      return look();
    },
  };
}
