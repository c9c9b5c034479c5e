import type { Input } from "../src/api/types";
import { Repository } from "./repository";
import type { Server } from "./server";

const before = `package export

import "io"

// Write sends the orders as text.
func Write(w io.Writer, orders []Order) error {
	for _, order := range orders {
		io.WriteString(w, order.ID+","+order.Customer+"\\n")
	}
	return nil
}
`;

const after = `package export

import (
	"encoding/csv"
	"io"
)

// Write sends the orders as CSV.
func Write(w io.Writer, orders []Order) error {
	out := csv.NewWriter(w)
	for _, order := range orders {
		out.Write([]string{order.ID, order.Customer})
	}
	out.Flush()
	return out.Error()
}
`;

/** Fills a board with something of every kind, and returns the address of each screen. */
export async function fillBoard({ owner, folder }: Server) {
  const project = "SHOP";
  const repository = new Repository(folder, { "export/csv.go": before });
  await owner.call("project.create", { key: project, name: "Online shop", repo: { url: repository.url } });
  const architect = await owner.add("architect", { level: "manager" });
  const coder = await owner.add("coder", { capabilities: ["go", "sql"] });
  const second = await owner.add("coder-2", { capabilities: ["frontend"], runner: true, commands: ["test"] });
  const task = async (title: string, fields: Partial<Input<"task.create">> = {}) =>
    (await owner.call("task.create", { project, title, status: "todo", ...fields })).key;

  const epic = await task("Let customers export their orders", {
    priority: 1,
    labels: ["export"],
    description:
      "Accountants ask for **a file of the month's orders**.\n\n- CSV first, with `;` as an option\n- Large exports must stream",
    acceptance: "The file opens in a spreadsheet, and 100,000 orders use no more memory than 100.",
  });
  const schema = await task("Index orders by customer and date", { parent: epic });
  const csv = await task("Write orders as CSV", {
    parent: epic,
    depends_on: [schema],
    labels: ["backend"],
    policy: { checks: ["test"] },
    acceptance: "Commas in names survive.",
  });
  const page = await task("Add the export button to the orders page", {
    parent: epic,
    depends_on: [schema],
    priority: 1,
  });
  await task("Document the export", { parent: epic, depends_on: [csv, page], priority: 3 });
  await task("Оплата по QR-коду", { status: "backlog", labels: ["payments"] });
  await task("Try a faster image pipeline", { status: "backlog", priority: 4 });

  await coder.call("task.submit", { run: await coder.take(schema), result: "The index was there already." });
  const { revision = "" } = await owner.call("task.get", { task: schema });
  await owner.call("task.review", { task: schema, revision, verdict: "approve" });
  await repository.submit(coder, csv, "Orders now go through `encoding/csv`, so commas and quotes survive.", {
    "export/csv.go": after,
  });
  const check = await second.call("task.take", { kinds: ["check"], wait_seconds: 30 });
  await second.call("check.report", { run: check.run?.id ?? "", state: "pass", output: "ok  shop/export" });
  await coder.call("chat.send", { task: csv, text: "Ready. I kept the column order of the old report." });

  const asking = await coder.take(await task("Checkout fails for long addresses", { priority: 0, labels: ["bug"] }));
  await coder.call("ask.create", {
    run: asking,
    text: "The courier accepts 80 characters. What should happen to longer addresses?",
    options: ["Refuse them", "Split them over two lines"],
  });
  await coder.call("ask.create", {
    run: await coder.take(await task("Upgrade the payment library")),
    kind: "permission",
    text: "```sh\ngo get example.com/pay@v2\n```",
  });

  const run = await second.take(page);
  await second.call("run.append", {
    run,
    index: 0,
    usage: { input_tokens: 48_200, output_tokens: 3100, cost_usd: 0.42 },
    entries: [
      { kind: "prompt", text: "Add the export button." },
      { kind: "thought", text: "The toolbar is the natural place." },
      { kind: "text", text: "I will put the button beside the filters, then test it." },
      {
        kind: "tool",
        id: "1",
        text: "read src/orders/toolbar.tsx",
        status: "completed",
        output: "export function Toolbar() {}",
      },
      { kind: "tool", id: "2", text: "npm test -- orders", status: "in_progress" },
    ],
  });
  const { seq } = await owner.call("chat.send", { text: "@architect what is left before we ship the export?" });
  await architect.call("chat.send", {
    reply_to: seq,
    text: `Two things: ${csv} waits for your review, and the button is under way.`,
  });
  await owner.call("file.write", { project, path: "docs/export.md", text: "# Export\n\nOne row for each order." });
  await owner.call("file.write", { project, path: "README.md", text: "# Shop\n\nHow we work." });
  const bridge = await owner.add("telegram", { kind: "bridge" });
  await bridge.call("bridge.hold", {
    instance: "one",
    service: "telegram",
    account: "shop_bot",
    lease_seconds: 600,
    warnings: [{ code: "privacy_mode", text: "Privacy mode is on." }],
  });
  await owner.call("template.start", { template: "bugfix", project, title: "The cart forgets a coupon" });

  return {
    board: `/projects/${project}`,
    list: `/projects/${project}?view=list`,
    task: `/tasks/${epic}`,
    submitted: `/tasks/${csv}`,
    review: `/tasks/${csv}/review`,
    inbox: "/inbox",
    report: "/report",
    chat: "/chat",
    team: "/team",
    member: "/team/coder",
    run: `/runs/${run}`,
    files: `/projects/${project}/files`,
    file: `/projects/${project}/files?path=docs/export.md`,
    workflows: "/workflows",
    insights: "/insights",
    project: `/projects/${project}/settings`,
    settings: "/settings",
  };
}
