export const password = "correct horse";

export async function call(url: string, method: string, body: object, token = "") {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`${url}/holdfast.v1.${method}`, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
  return response.json();
}

/** Someone who acts through the API, beside whatever they do in a browser. */
export class Person {
  constructor(
    readonly url: string,
    readonly account: { token: string; userId: string; organizationId: string },
  ) {}

  static async setUp(url: string) {
    const request = {
      setupToken: "first",
      email: "mina@example.org",
      password,
      name: "Mina Okafor",
      organizationName: "Acme",
    };
    return new Person(url, await call(url, "AccountService/Setup", request));
  }

  call(method: string, body: object = {}) {
    return call(this.url, method, { organizationId: this.account.organizationId, ...body }, this.account.token);
  }

  async invite(name: string) {
    const { code } = await this.call("OrganizationService/CreateInvite");
    return new Person(
      this.url,
      await call(this.url, "AccountService/AcceptInvite", {
        code,
        name,
        password,
        email: `${crypto.randomUUID()}@example.org`,
      }),
    );
  }

  async channel(name: string): Promise<string> {
    const { conversations } = await this.call("ChatService/ListConversations");
    const found = conversations.find((conversation) => conversation.name === name);
    return (found ?? (await this.call("ChatService/CreateChannel", { name })).conversation).id;
  }

  async send(conversationId: string, text: string, more: object = {}) {
    return (await this.call("ChatService/SendMessage", { conversationId, text, ...more })).message;
  }

  /** Sends "note <from>" to "note <to>", in order. */
  async sendNotes(conversationId: string, from: number, to: number) {
    const sent = [];
    for (let n = from; n <= to; n++) sent.push(await this.send(conversationId, `note ${n}`));
    return sent;
  }

  async texts(conversationId: string): Promise<string[]> {
    const { messages = [] } = await this.call("ChatService/ListMessages", { conversationId, pageSize: 1000 });
    return messages.map(({ text }) => text);
  }

  path(rest: string) {
    return `/o/${this.account.organizationId}/${rest}`;
  }
}
