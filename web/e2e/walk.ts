import type { Page } from "@playwright/test";
import { settled } from "./fixtures";
import { installWalker, type Sight } from "./walk-page";

/** Makes what a screen shows, afresh each time, and returns its address. */
export type Screen = () => string | Promise<string>;

interface Path {
  /** The controls that lead to one: a button, say, then an item of its menu. A key to press comes as `key c`. */
  steps: string[];
  /** Set if the screen began with the first of them, rather than gaining it on the way. */
  screen?: string;
  /** What brought the first of them to light. */
  after?: Path;
}

/** These would end the walk, change every name that it goes by, or wait for leave to use a microphone. */
const leftAlone = /^Sign out$| in Language$|^Language = |Record a voice note/;

const kindOf = (address: string) => address.replace(/\?.*/, "").replace(/_\w+|\d+/g, "#");

/** Uses every control that it finds on the screens that it is shown, and whatever those open. */
export class Walk {
  /** The calls that the server refused as forbidden, or failed at, each with the controls that made it. */
  readonly faults: string[] = [];
  /** The operations that succeeded. */
  readonly succeeded = new Set<string>();
  /** Controls that were seen, but could not be brought back when their turn came. */
  readonly missed: string[] = [];
  used = 0;
  /** The operations that dragging a card has led to. */
  readonly dragged = new Set<string>();
  /** One link of each kind that it has met, by its path with the numbers left out. */
  private readonly links = new Map<string, string>();
  private readonly visited = new Set<string>();
  private readonly known = new Set<string>();
  private doing = "";

  constructor(private readonly page: Page) {}

  async begin() {
    this.page.on("response", (response) => {
      const [status, operation] = [response.status(), new URL(response.url()).pathname.replace("/api/v1/", "")];
      if (status === 403 || status >= 500) this.faults.push(`${status} from ${operation}: ${this.doing}`);
      if (response.ok()) this.succeeded.add(operation);
      if (response.ok() && this.doing.includes("> drag from")) this.dragged.add(operation);
    });
    const upload = { name: "walk.csv", mimeType: "text/csv", buffer: Buffer.from("title\nImported\n") };
    this.page.on("filechooser", (chooser) => void chooser.setFiles(upload).catch(() => "its dialog has closed"));
    await this.page.addInitScript(installWalker);
    await this.page.goto("/settings");
    await this.page.getByRole("heading", { level: 1 }).waitFor();
  }

  /** `keys` are shortcuts to try there as well. `only` narrows it, for a screen that is met again in another state. */
  async visit(screen: string, make: Screen, keys: string[] = [], only = /./) {
    let address = await make();
    this.doing = screen;
    this.visited.add(kindOf(address));
    // The page before stays in sight while the code of this one loads.
    await this.leaveFor(address);
    await settled(this.page);
    const found = this.beyond({ steps: [], screen }, await this.leaveFor(address)).filter(({ steps }) =>
      only.test(steps.join()),
    );
    const pending = [...found, ...keys.map((key): Path => ({ steps: [`key ${key}`] }))].reverse();
    for (let path = pending.pop(); path; path = pending.pop()) {
      this.doing = [screen, ...path.steps].join(" > ");
      let sight = await this.follow(path);
      if (sight?.idle) continue;
      if (!sight) {
        // An earlier control has used up what this one needs.
        await this.leaveFor((address = await make()));
        sight = await this.replay(path, address);
      }
      if (sight) this.used++;
      else this.missed.push(this.doing);
      const opened = sight?.layer ? this.beyond(path, sight) : [];
      // What a control has brought to light comes next, while it is still there.
      const revealed = this.beyond({ steps: [], after: path }, await this.leaveFor(address));
      pending.push(...revealed.reverse(), ...opened.reverse());
    }
  }

  /** Follows the links that lead where it has not been: other pages, and downloads. */
  async followLinks() {
    for (const [kind, address] of this.links) {
      this.doing = `link ${address}`;
      if (/^\/(api\/|skill)/.test(address))
        await this.page.evaluate(async (address) => (await fetch(address)).ok, address);
      else if (!this.visited.has(kind)) await this.leaveFor(decodeURIComponent(address));
    }
  }

  private leaveFor(address: string) {
    return this.page.evaluate((address) => window.walker.leaveFor(address), address);
  }

  private async replay(path: Path, address: string): Promise<Sight | undefined> {
    if (path.after && (await this.replay(path.after, address))) await this.leaveFor(address);
    return this.follow(path);
  }

  private follow({ steps }: Path) {
    return this.page.evaluate((steps) => window.walker.use(steps), steps);
  }

  /** The paths on from one, to those of the controls in sight that have yet to be met. */
  private beyond({ steps, screen, after }: Path, { layer, picker, form, more, controls: all }: Sight): Path[] {
    const links = all.filter((name) => name.startsWith("link "));
    for (const link of links) this.links.set(kindOf(link.slice("link ".length)), link.slice("link ".length));
    const round = /^round (\d+)$/.exec(steps.at(-1) ?? "")?.[1];
    if (round) return more ? [{ steps: steps.with(-1, `round ${Number(round) + 1}`), screen, after }] : [];
    const controls = form ? ["round 0", "common Cancel", "common Close"] : all.filter((name) => !links.includes(name));
    // Rights differ from one task to the next, so a screen's own controls, its menus and its pickers count again on each.
    const again = !!screen && (!layer || (steps.length === 1 && (picker || layer === "menu")));
    const anywhere = (control: string) =>
      control.startsWith("common ") ? control : `${picker ? steps.at(-1) : layer} | ${control}`;
    const here = (control: string) => (control.startsWith("common ") ? control : [screen, ...steps, control].join());
    // A filter only reads, and cards are dragged on boards that are made for it.
    const offered = (steps.at(-1)?.startsWith("common filter") ? controls.slice(-1) : controls).filter(
      (control) => !control.startsWith("drag ") || screen?.endsWith(" card"),
    );
    const wanted = offered.filter(
      (control) => !this.known.has((again ? here : anywhere)(control)) && !leftAlone.test(control),
    );
    for (const control of controls) this.known.add(anywhere(control)).add(here(control));
    return wanted.map((control) => ({ steps: [...steps, control], screen, after }));
  }
}
