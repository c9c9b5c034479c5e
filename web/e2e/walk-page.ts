// The half of the walk that runs inside the page, where a step costs no round trip to the test.

/** The topmost layer, which is a menu, a picker or a dialog by its title, or else the page, with the names of its controls. */
export interface Sight {
  layer: string;
  picker: boolean;
  form: boolean;
  /** A choice in the form has options that later rounds would try. */
  more?: boolean;
  /** The key that was pressed means nothing here. */
  idle?: boolean;
  controls: string[];
}

interface Walker {
  /** Uses the named controls in turn, and gives up at one that is not there. "round 0", "round 1" and so on stand for all of a form's. */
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
  /** No right depends on which of their options is chosen. The last two list other tasks. */
  const indifferent = /^(Priority|Theme|Language|Period|Show|Encoding|Depends on|Parent)/;
  const layers = "[role=menu], [role=dialog], [role=alertdialog]";
  const clickable = "a[href], button, summary, [role=menuitem], [role=option], [type=checkbox], [type=radio], option";
  /** The reads, and a write whose event only owners hear. */
  const silent =
    /\.(get|list|count|check|diff|read|search|report|insights|versions|transcript|me|dependents|history|replies|login_link)$/;
  let [open, eventDue] = [0, 0];

  const send = window.fetch.bind(window);
  window.fetch = async (input, init) => {
    // A write has had its effect once its event has come. A few writes have none.
    if (init?.method === "POST" && typeof input === "string" && !silent.test(input)) eventDue = performance.now() + 500;
    open++;
    try {
      const response = await send(input, init);
      if (!response.ok) eventDue = 0;
      await response.clone().arrayBuffer();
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
  const isOption = (control: HTMLElement) => control.matches("option, [type=radio]");
  const isPicker = () => !!top()?.matches("[data-side]:has([role=listbox])");
  /** Numbers tell apart only tasks, runs, commits and lines of one kind, and the walk's own words tell nothing. */
  const plain = (text: string) =>
    text
      .replace(/\b(run|ask|file)_\w+/g, "#")
      .replace(/[0-9a-f]{7,}|\d+/g, "#")
      .replace(/(keepwalking)+/g, "…")
      .replace(/\s+/g, " ")
      .trim();

  /** The name of the list or the group that an option or a radio button is in. */
  function choiceOf(option: HTMLElement) {
    const list = option.closest("select");
    const group = option.closest("fieldset, [role=radiogroup]");
    const label = list ? (list.ariaLabel ?? list.labels[0]?.textContent) : (group?.ariaLabel ?? group?.textContent);
    return plain(label ?? "").slice(0, 30);
  }

  /** A name that starts with "common" belongs to a control that is the same wherever it shows. */
  function nameOf(control: HTMLElement) {
    if (control instanceof HTMLAnchorElement) {
      return `link ${control.pathname}${control.search}`;
    }
    if (control instanceof HTMLOptionElement) return `${choiceOf(control)} = ${plain(control.text)}`;
    const label = control.ariaLabel ?? (control.closest("label") ?? control).textContent;
    // A picker is the same whatever it shows, but for a status, on which its options depend.
    const shows = control.ariaHasPopup ? !label.startsWith("Status") : /^(Labels|Capabilities):/.test(label);
    const name = plain(shows ? label.replace(/:.*/, "") : label);
    // A choice above the page's body filters it, which is a read on any screen.
    if (control.matches("main > header + div [aria-haspopup=dialog], main > header [aria-haspopup=dialog]")) {
      return `common filter ${name.replace(/:.*/, "")}`;
    }
    if (control.matches("main > header [type=radio]")) return `common ${name}`;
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
        !(
          isOption(control) &&
          indifferent.test(choiceOf(control)) &&
          (control.closest("label:not(:has(select))") ?? control).nextElementSibling
        ) &&
        (control.closest("select") ?? control).checkVisibility() &&
        (!(control instanceof HTMLAnchorElement) || control.origin === location.origin),
    );
    if (isPicker() && indifferent.test(top()?.ariaLabel ?? "")) found.splice(0, found.length - 1);
    return new Map(found.reverse().map((control) => [nameOf(control), control]));
  }

  /** Each way from a column that has a card to another column. */
  function drags() {
    const columns = top() ? [] : [...document.querySelectorAll<HTMLElement>("[data-drop-target-for-element]")];
    return new Map<string, () => Promise<void>>(
      columns.flatMap((from) => {
        const card = from.querySelector<HTMLElement>("[draggable=true]:not([inert] *)");
        const others = card ? columns.filter((to) => to !== from) : [];
        return others.map((to) => [`drag from ${from.ariaLabel} to ${to.ariaLabel}`, () => drag(card, to)] as const);
      }),
    );
  }

  async function drag(card: HTMLElement | null, column: HTMLElement) {
    const init = { bubbles: true, cancelable: true, dataTransfer: new DataTransfer() };
    card?.dispatchEvent(new DragEvent("dragstart", init));
    for (const type of ["dragenter", "dragover", "drop"]) column.dispatchEvent(new DragEvent(type, init));
    await settle();
    await fill();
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
    if (control instanceof HTMLOptionElement) {
      control.selected = true;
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
    return {
      layer: plain(title),
      picker: isPicker(),
      form: !!layer?.querySelector("form"),
      controls: [...drags().keys(), ...controls().keys()].reverse(),
    };
  }

  /**
   * What a dialog's controls choose takes effect when it is submitted, so one submission can try them all. Each
   * round takes the next option of every choice. It returns whether a choice has further options.
   */
  async function workThroughForm(round: number) {
    let more = false;
    async function choose(options: HTMLElement[]) {
      more ||= options.length > round + 1;
      const option = options[round];
      if (option) await press(option);
      else if (isPicker()) await escape();
    }
    const nameIn = ([name, control]: [string, HTMLElement]) => (isOption(control) ? choiceOf(control) : name);
    const used = new Set(["common Close", "common Cancel"]);
    const isNext = (entry: [string, HTMLElement]) => !used.has(nameIn(entry)) && !entry[1].matches("a, [type=submit]");
    const inOrder = () => [...controls().values()].reverse();
    for (let next; top() && (next = [...controls()].findLast(isNext));) {
      const [name, control] = [nameIn(next), next[1]];
      used.add(name);
      if (isOption(control)) await choose(inOrder().filter((other) => isOption(other) && choiceOf(other) === name));
      else if (round === 0 || control.ariaHasPopup) await press(control);
      if (isPicker()) await choose(inOrder());
    }
    return more;
  }

  // Nobody watches, and painting would take most of the time.
  addEventListener("DOMContentLoaded", () => (document.documentElement.style.opacity = "0"));

  window.walker = {
    async use(names) {
      if (top()) await settle().then(fill);
      for (const name of names) {
        const key = /^key (.)$/.exec(name)?.[1];
        if (key) {
          const event = new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true });
          if (document.querySelector("main")?.dispatchEvent(event)) return { ...look(), idle: true };
          await settle().then(fill);
          continue;
        }
        const round = /^round (\d+)$/.exec(name)?.[1];
        if (round) {
          const more = await workThroughForm(Number(round));
          return { ...look(), more };
        }
        const control = controls().get(name);
        const act = control ? () => press(control) : drags().get(name);
        if (!act) return undefined;
        await act();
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
