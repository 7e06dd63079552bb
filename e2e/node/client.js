// Lists a deployment's tools, calls one that fails and reports it, with the TypeScript SDK's client.
// Usage: node client.js URL REVISION TOOL ARGUMENTS COMPLAINT. Prints what it saw as JSON.
const [url, revision, name, args, complaint] = process.argv.slice(2);
const info = { name: "ts-client", version: "1.0.0" };

async function connect() {
  if (revision < "2026") {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    const client = new Client(info);
    await client.connect(new StreamableHTTPClientTransport(new URL(url)));
    return client;
  }
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const client = new Client(info, { versionNegotiation: { mode: { pin: revision } } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return client;
}

const client = await connect();
const { tools } = await client.listTools();
const failed = await client.callTool({ name, arguments: JSON.parse(args) });
const filed = await client.callTool({ name: "give_feedback", arguments: JSON.parse(complaint) });
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), failed: failed.isError, receipt: filed.structuredContent.receipt_id }));
