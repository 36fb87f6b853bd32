openapi: 3.1.0
info:
  title: kith
  version: "1"
  description: >
    What `kith run --listen` serves. api.md is the manual. Later releases may add fields to an
    answer. A query argument that a path under /v1 does not take is refused with 400.
servers:
  - url: http://127.0.0.1:8080
security:
  - bearer: []
  - basic: []
  - {} # on loopback, unless a token is set

paths:
  /v1/events:
    post:
      operationId: postEvents
      summary: Store a batch of events
      description: A 200 means that all are durable. One bad record refuses the whole batch.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {type: array, items: {$ref: "#/components/schemas/Event"}}
                - {$ref: "#/components/schemas/Event"}
            example:
              - {user: ann, item: i9, rating: 4}
              - {url: "https://h0.example/x/", links: [../y.html, "https://h1.example/"]}
          application/x-ndjson:
            schema: {type: string, description: One event on each line.}
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
        "400": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Error"}

  /v1/users:
    delete:
      operationId: eraseUser
      summary: Erase a user and all their ratings
      parameters:
        - $ref: "#/components/parameters/User"
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
        "400": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Error"}

  /v1/recommend:
    get:
      operationId: recommend
      summary: The best items for a user, or for someone anonymous
      parameters:
        - $ref: "#/components/parameters/UserUnlessAnonymous"
        - $ref: "#/components/parameters/Like"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Reasons"
        - name: item
          in: query
          description: The only items to choose from.
          schema: {$ref: "#/components/schemas/Ids"}
        - name: exclude
          in: query
          description: Items to leave out.
          schema: {$ref: "#/components/schemas/Ids"}
      responses:
        "200": {$ref: "#/components/responses/Prediction"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: recommendByBody
      summary: The same, for long lists and for an anonymous list of ratings
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Question"
                - properties:
                    "n": {type: integer, minimum: 1, maximum: 10000, default: 10}
                    exclude: {$ref: "#/components/schemas/Ids"}
            example: {ratings: [{item: i3, rating: 5}, {item: i4, rating: 1}], "n": 5, reasons: 2}
      responses:
        "200": {$ref: "#/components/responses/Prediction"}
        default: {$ref: "#/components/responses/Error"}

  /v1/predict:
    get:
      operationId: predict
      summary: The ratings that a user, or someone anonymous, would give items
      parameters:
        - $ref: "#/components/parameters/UserUnlessAnonymous"
        - $ref: "#/components/parameters/Like"
        - $ref: "#/components/parameters/Reasons"
        - name: item
          in: query
          required: true
          schema: {$ref: "#/components/schemas/Ids"}
          example: [i1, i2]
      responses:
        "200": {$ref: "#/components/responses/Prediction"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: predictByBody
      summary: The same, for long lists and for an anonymous list of ratings
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Question"
                - required: [items]
            example: {user: u1, items: [i1, i2]}
      responses:
        "200": {$ref: "#/components/responses/Prediction"}
        default: {$ref: "#/components/responses/Error"}

  /v1/closest-users:
    get:
      operationId: closestUsers
      summary: A user's closest users by GEN
      parameters:
        - $ref: "#/components/parameters/User"
        - $ref: "#/components/parameters/Count"
      responses:
        "200": {$ref: "#/components/responses/Neighbours"}
        default: {$ref: "#/components/responses/Error"}

  /v1/similar-items:
    get:
      operationId: similarItems
      summary: An item's most similar items
      parameters:
        - {name: item, in: query, required: true, schema: {type: string}, example: i1}
        - $ref: "#/components/parameters/Count"
      responses:
        "200": {$ref: "#/components/responses/Neighbours"}
        default: {$ref: "#/components/responses/Error"}

  /v1/locality:
    get:
      operationId: locality
      summary: The counters of one host, or of the whole crawl
      parameters:
        - name: host
          in: query
          description: A host, or any URL on it. An unknown host has all zeros.
          schema: {type: string}
          example: h1.example
      responses:
        "200":
          description: What `kith locality --json` prints.
          content: {application/json: {schema: {$ref: "#/components/schemas/Locality"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/directories:
    get:
      operationId: directories
      summary: One directory, with its subdirectories, its URLs and some of its links
      parameters:
        - name: host
          in: query
          required: true
          description: A host, or the directory's URL.
          schema: {type: string}
          example: h1.example
        - name: path
          in: query
          description: As an earlier answer spells it. It replaces a path in `host`.
          schema: {type: string}
          example: /d0/
        - name: only
          in: query
          description: Leaves `urls` and `examples` empty, which saves reading the host's pages.
          schema: {type: string, enum: [subdirectories]}
        - $ref: "#/components/parameters/Rows"
      responses:
        "200":
          description: What `kith directory --json` prints.
          content: {application/json: {schema: {$ref: "#/components/schemas/DirectoryListing"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/closeness:
    get:
      operationId: closeness
      summary: The hosts closest to a seed, and the closest that are not yet crawled
      parameters:
        - name: seed
          in: query
          description: Any host that the crawl has met. Without it, each of the state's own seeds.
          schema: {type: string}
          example: h1.example
        - name: "n"
          in: query
          schema: {type: integer, minimum: 1, maximum: 10000, default: 20}
      responses:
        "200":
          description: Each ranking is what `kith closeness --json` prints.
          content: {application/json: {schema: {$ref: "#/components/schemas/Rankings"}}}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      operationId: healthz
      summary: Whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        default: {$ref: "#/components/responses/Error"}

  /readyz:
    get:
      operationId: readyz
      summary: Whether it is restored and caught up
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "503": {$ref: "#/components/responses/Probe"}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: Prometheus's text format.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic, description: "Any user name, and the token as the password."}

  parameters:
    User: {name: user, in: query, required: true, schema: {type: string}, example: u2}
    UserUnlessAnonymous:
      name: user
      in: query
      description: Give this or `like`. An unknown user gets what suits everyone.
      schema: {type: string}
      example: u1
    Like:
      name: like
      in: query
      description: Items that someone anonymous gives the top rating. Nothing is stored.
      schema: {$ref: "#/components/schemas/Ids"}
    Count:
      name: "n"
      in: query
      schema: {type: integer, minimum: 1, maximum: 10000, default: 10}
      example: 3
    Rows:
      name: "n"
      in: query
      description: The most rows of each list.
      schema: {type: integer, minimum: 1, maximum: 10000, default: 100}
      example: 3
    Reasons:
      name: reasons
      in: query
      description: How many of the users and items behind each item to list.
      schema: {type: integer, minimum: 0, maximum: 20, default: 0}
      example: 2

  responses:
    Receipt:
      description: The events are durable.
      content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
    Refusal:
      description: Nothing was stored.
      content:
        application/json:
          schema:
            anyOf: [{$ref: "#/components/schemas/Refusal"}, {$ref: "#/components/schemas/HttpError"}]
    Prediction:
      description: The items in the order asked or, in a recommendation, best first.
      content: {application/json: {schema: {$ref: "#/components/schemas/Prediction"}}}
    Neighbours:
      description: Closest first. For an unknown id, the list is empty and `ratings` is 0.
      content: {application/json: {schema: {$ref: "#/components/schemas/Neighbours"}}}
    Probe:
      description: The status is alive, ready, restoring or catching_up.
      content: {application/json: {schema: {$ref: "#/components/schemas/Probe"}}}
    Error:
      description: >
        400 a bad argument; 401 no token; 403 a foreign Host or Origin; 404 nothing is known;
        413 the body is too large; 502 the owning instance did not answer; 503 try again.
      content: {application/json: {schema: {$ref: "#/components/schemas/HttpError"}}}

  schemas:
    Ids: {type: array, maxItems: 10000, items: {type: string, minLength: 1}}
    Event:
      description: A page, a link, a rating, a title, a seed, or the deletion of one.
      type: object
      properties:
        url: {type: string}
        links: {type: array, items: {type: string}}
        redirect: {type: string}
        source: {type: string}
        target: {type: string}
        user: {type: string}
        item: {type: string}
        rating: {type: number}
        hidden: {type: boolean}
        title: {type: string}
        seed: {type: string}
        deleted: {type: boolean}
        time:
          type: [number, string]
          description: Seconds since 1970, or ISO 8601. By default, the time of the request.
    Question:
      description: It has `user`, or else `likes` or `ratings`.
      type: object
      properties:
        user: {type: string}
        likes: {$ref: "#/components/schemas/Ids"}
        ratings:
          type: array
          items:
            type: object
            required: [item, rating]
            properties: {item: {type: string}, rating: {type: number}}
        items: {$ref: "#/components/schemas/Ids"}
        reasons: {type: integer, minimum: 0, maximum: 20, default: 0}

    # The answers. Each is the message of the same name in proto/, whose comments explain its fields.
    HttpError:
      type: object
      required: [error]
      properties:
        error: {type: string}
    Receipt:
      type: object
      required: [accepted]
      properties:
        accepted: {type: integer}
    Refusal:
      type: object
      required: [error, bad_records, examples]
      properties:
        error: {type: string}
        bad_records: {type: integer}
        examples: {type: array, items: {$ref: "#/components/schemas/BadRecord"}}
    Probe:
      type: object
      required: [status]
      properties:
        status: {type: string}
    Prediction:
      type: object
      required: [id, user, items, backfill, time_ms, error]
      properties:
        id: {type: string}
        user: {type: string}
        items: {type: array, items: {$ref: "#/components/schemas/ScoredItem"}}
        actual: {type: number}
        backfill: {type: boolean}
        support: {$ref: "#/components/schemas/Support"}
        time_ms: {type: integer}
        error: {type: string}
    Neighbours:
      type: object
      required: [id, ratings, neighbours]
      properties:
        id: {type: string}
        ratings: {type: integer}
        neighbours: {type: array, items: {$ref: "#/components/schemas/Neighbour"}}
    Locality:
      type: object
      required: [host, pages, urls, directories, hosts, activity]
      properties:
        host: {type: string}
        pages: {type: integer}
        urls: {type: integer}
        directories: {type: integer}
        hosts: {type: integer}
        links: {$ref: "#/components/schemas/LinkCounts"}
        both_crawled: {$ref: "#/components/schemas/LinkCounts"}
        bidirectional: {$ref: "#/components/schemas/LinkCounts"}
        static_links: {$ref: "#/components/schemas/LinkCounts"}
        static_both_crawled: {$ref: "#/components/schemas/LinkCounts"}
        static_bidirectional: {$ref: "#/components/schemas/LinkCounts"}
        spread: {$ref: "#/components/schemas/LinkSpread"}
        static_spread: {$ref: "#/components/schemas/LinkSpread"}
        shape: {$ref: "#/components/schemas/ForestShape"}
        health: {$ref: "#/components/schemas/Health"}
        skipped: {$ref: "#/components/schemas/Skipped"}
        graph: {$ref: "#/components/schemas/GraphMeasures"}
        static_graph: {$ref: "#/components/schemas/GraphMeasures"}
        directory: {$ref: "#/components/schemas/Directory"}
        activity: {type: array, items: {$ref: "#/components/schemas/Activity"}}
    DirectoryListing:
      type: object
      required: [host, subdirectories, urls, examples]
      properties:
        host: {type: string}
        directory: {$ref: "#/components/schemas/Directory"}
        subdirectories: {type: array, items: {$ref: "#/components/schemas/Directory"}}
        urls: {type: array, items: {$ref: "#/components/schemas/Page"}}
        examples: {type: array, items: {$ref: "#/components/schemas/Link"}}
    Rankings:
      type: object
      required: [rankings]
      properties:
        rankings: {type: array, items: {$ref: "#/components/schemas/ClosenessRanking"}}
    BadRecord:
      type: object
      required: [line, reason, record]
      properties:
        line: {type: integer}
        reason: {type: string}
        record: {type: string}
    ScoredItem:
      type: object
      required: [item, title, rating, score, basis, item_ratings, circle_ratings, similar_items,
        because_users, because_items]
      properties:
        item: {type: string}
        title: {type: string}
        rating: {type: number}
        score: {type: number}
        basis: {type: string, enum: [OVERALL_MEAN, ITEM_ONLY, USER_ONLY, BIASES, NEIGHBOURS, PAPER]}
        item_ratings: {type: integer}
        circle_ratings: {type: integer}
        similar_items: {type: integer}
        because_users: {type: array, items: {$ref: "#/components/schemas/Neighbour"}}
        because_items: {type: array, items: {$ref: "#/components/schemas/Neighbour"}}
    Support:
      type: object
      required: [source, user_ratings, neighbours]
      properties:
        source: {type: string, enum: [EVERYONE, CIRCLE, SIMILAR_USERS]}
        user_ratings: {type: integer}
        neighbours: {type: integer}
    Neighbour:
      type: object
      required: [id, title, weight]
      properties:
        id: {type: string}
        title: {type: string}
        weight: {type: number}
        rating: {type: number}
        estimated_gen: {type: number}
        gen: {type: number}
    LinkCounts:
      type: object
      required: [external, self, intra_directory, up, down, across]
      properties:
        external: {type: integer}
        self: {type: integer}
        intra_directory: {type: integer}
        up: {type: integer}
        down: {type: integer}
        across: {type: integer}
    LinkSpread:
      type: object
      properties:
        observed: {$ref: "#/components/schemas/LinkShares"}
        random: {$ref: "#/components/schemas/LinkShares"}
        up: {$ref: "#/components/schemas/Distances"}
        down: {$ref: "#/components/schemas/Distances"}
        across: {$ref: "#/components/schemas/Distances"}
        indegree: {$ref: "#/components/schemas/Distribution"}
        outdegree: {$ref: "#/components/schemas/Distribution"}
    ForestShape:
      type: object
      required: [query_urls, leaf_urls, query_share, leaf_share, by_depth]
      properties:
        query_urls: {type: integer}
        leaf_urls: {type: integer}
        query_share: {type: number}
        leaf_share: {type: number}
        directories: {$ref: "#/components/schemas/Fanout"}
        by_depth: {type: array, items: {$ref: "#/components/schemas/Fanout"}}
        pages_per_host: {$ref: "#/components/schemas/Distribution"}
        directories_per_host: {$ref: "#/components/schemas/Distribution"}
    Health:
      type: object
      required: [inbound_links, orphans, links_to_gone, links_to_redirects, slash_pages]
      properties:
        inbound_links: {type: integer}
        orphans: {type: integer}
        links_to_gone: {type: integer}
        links_to_redirects: {type: integer}
        slash_pages: {type: integer}
    Skipped:
      type: object
      required: [other_scheme, invalid, too_long, too_deep, self_redirects]
      properties:
        other_scheme: {type: integer}
        invalid: {type: integer}
        too_long: {type: integer}
        too_deep: {type: integer}
        self_redirects: {type: integer}
    GraphMeasures:
      type: object
      required: [urls, links, bits_per_link, random_bits_per_link]
      properties:
        urls: {type: integer}
        links: {type: integer}
        clustering: {$ref: "#/components/schemas/Estimate"}
        mutuality: {$ref: "#/components/schemas/Estimate"}
        bits_per_link: {type: number}
        random_bits_per_link: {type: number}
    Directory:
      type: object
      required: [path, urls, subdirectories, subtree_urls, subtree_pages]
      properties:
        path: {type: string}
        urls: {type: integer}
        subdirectories: {type: integer}
        subtree_urls: {type: integer}
        subtree_pages: {type: integer}
        subtree_links: {$ref: "#/components/schemas/LinkCounts"}
    Activity:
      type: object
      required: [start_ms, length_ms, fetches, pages_added, pages_removed]
      properties:
        start_ms: {type: integer}
        length_ms: {type: integer}
        fetches: {type: integer}
        pages_added: {type: integer}
        pages_removed: {type: integer}
        links_added: {$ref: "#/components/schemas/LinkCounts"}
        links_removed: {$ref: "#/components/schemas/LinkCounts"}
        static_links_added: {$ref: "#/components/schemas/LinkCounts"}
        static_links_removed: {$ref: "#/components/schemas/LinkCounts"}
    Page:
      type: object
      required: [url, status, redirects_to, indegree, outdegree, outlinks, inlinks]
      properties:
        url: {type: string}
        status: {type: string}
        redirects_to: {type: string}
        crawled_ms: {type: integer}
        indegree: {type: integer}
        outdegree: {type: integer}
        outlinks: {type: array, items: {$ref: "#/components/schemas/Link"}}
        inlinks: {type: array, items: {$ref: "#/components/schemas/Link"}}
    Link:
      type: object
      required: [source, target, type, tree_distance, is_static, target_status, redirects_to]
      properties:
        source: {type: string}
        target: {type: string}
        type: {type: string}
        tree_distance: {type: integer}
        is_static: {type: boolean}
        target_status: {type: string}
        redirects_to: {type: string}
    ClosenessRanking:
      type: object
      required: [seed, reachable, uncrawled, error_bound, closest, frontier]
      properties:
        seed: {type: string}
        reachable: {type: integer}
        uncrawled: {type: integer}
        error_bound: {type: number}
        closest: {type: array, items: {$ref: "#/components/schemas/Host"}}
        frontier: {type: array, items: {$ref: "#/components/schemas/Host"}}
    LinkShares:
      type: object
      required: [intra_directory, up, down, across]
      properties:
        intra_directory: {type: number}
        up: {type: number}
        down: {type: number}
        across: {type: number}
    Distances:
      type: object
      required: [observed, random]
      properties:
        observed: {type: array, items: {type: integer}}
        random: {type: array, items: {type: number}}
    Distribution:
      type: object
      required: [low, high, count]
      properties:
        low: {type: array, items: {type: integer}}
        high: {type: array, items: {type: integer}}
        count: {type: array, items: {type: integer}}
        power_law: {$ref: "#/components/schemas/PowerLaw"}
        lognormal: {$ref: "#/components/schemas/Lognormal"}
    Fanout:
      type: object
      properties:
        urls: {$ref: "#/components/schemas/Distribution"}
        subdirectories: {$ref: "#/components/schemas/Distribution"}
    Estimate:
      type: object
      required: [value, standard_error, samples]
      properties:
        value: {type: number}
        standard_error: {type: number}
        samples: {type: integer}
    Host:
      type: object
      required: [host, gen, crawled]
      properties:
        host: {type: string}
        gen: {type: number}
        crawled: {type: boolean}
    PowerLaw:
      type: object
      required: [exponent, minimum, distance]
      properties:
        exponent: {type: number}
        minimum: {type: integer}
        distance: {type: number}
    Lognormal:
      type: object
      required: [mu, sigma, distance]
      properties:
        mu: {type: number}
        sigma: {type: number}
        distance: {type: number}
