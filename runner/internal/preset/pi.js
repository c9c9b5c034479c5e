// An extension of pi, which the runner loads for one process.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const kinds = { bash: "execute", edit: "edit", write: "edit", read: "read", grep: "read", find: "read", ls: "read" };

export default function (pi) {
  // The adapter turns a confirmation into a permission request, whose message the runner reads as the call.
  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const call = { name: toolName, title: toolName, kind: kinds[toolName] ?? "other", rawInput: input };
    if (typeof input.path === "string" && toolName in kinds) {
      const path = meant(input.path, ctx.cwd);
      call.locations = [{ path }];
      if (call.kind === "edit") {
        const edits = input.edits ?? [{ oldText: input.oldText, newText: input.newText ?? input.content }];
        call.content = edits.map(({ oldText, newText }) => ({ type: "diff", path, oldText, newText }));
      }
    }
    if (!(await ctx.ui.confirm("teamboard/tool_call", JSON.stringify(call)))) {
      return { block: true, reason: "The request was denied." };
    }
  });

  // pi may still retry after a failed answer, so only the last one counts.
  let failure;
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") failure = message.stopReason === "error" && message.errorMessage;
  });
  pi.on("agent_settled", (_, ctx) => {
    if (failure) ctx.ui.notify(`Error: ${failure}`, "error");
    failure = undefined;
  });

  for (const server of JSON.parse(process.env.TEAMBOARD_PI_SERVERS) ?? []) {
    const [command, ...args] = server.Command ?? [];
    const place = command ? { command, args, env: literal(server.Env) } : { url: server.URL, headers: literal(server.Headers) };
    pi.registerMcpServer(server.Name, { ...place, exposure: "direct", timeout: 300 });
  }
}

// meant returns the file that pi's tools take a path to name.
function meant(path, cwd) {
  const plain = path.replace(/^@/, "").replace(/^~(?=\/|$)/, homedir());
  return plain.startsWith("file://") ? fileURLToPath(plain) : resolve(cwd, plain);
}

// literal keeps pi from reading a value as a variable or a command.
function literal(values) {
  return Object.fromEntries(Object.entries(values ?? {}).map(([name, value]) => [name, value.replace(/[$!]/g, "$$$&")]));
}
