// A list that the server gives a page at a time.

/** `for await` gives every item, and fetches each page when it is needed. `await` gives the first page. */
export class Listing<Item, Page extends { nextPageToken: string }>
  implements AsyncIterable<Item>, PromiseLike<Page>
{
  readonly #fetch: (pageToken?: string) => Promise<Page>;
  readonly #items: (page: Page) => Item[];

  constructor(fetch: (pageToken?: string) => Promise<Page>, items: (page: Page) => Item[]) {
    this.#fetch = fetch;
    this.#items = items;
  }

  /** One page as the server gave it: the first, or that of a `nextPageToken`. */
  page(pageToken?: string): Promise<Page> {
    return this.#fetch(pageToken);
  }

  // biome-ignore lint/suspicious/noThenProperty: It is meant to be awaited.
  then<Fulfilled = Page, Rejected = never>(
    onFulfilled?: ((page: Page) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    return this.page().then(onFulfilled, onRejected);
  }

  catch<Rejected>(onRejected: (reason: unknown) => Rejected | PromiseLike<Rejected>) {
    return this.page().catch(onRejected);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item, void> {
    let pageToken: string | undefined;
    do {
      const page = await this.page(pageToken);
      yield* this.#items(page);
      pageToken = page.nextPageToken;
    } while (pageToken);
  }
}
