# The sample shop's routes, under Shopware 6.6's operation ids, tags and parameter names.
#
# It has the faults of the document that a real shop serves, each marked "Fault" below, and these as well:
# - Reads list one method, although most also take GET.
# - Cart routes do not declare the context token, which selects the cart.
# - Switching a default address answers 204, not 200, and error statuses are missing.
# - The id pattern of readProductDetail ends in a stray quote, so that no id matches.

openapi: 3.0.0
info: { title: Sample shop Store API, version: 6.6.7.1 }
security: [{ ApiKey: [] }]

paths:
  /context:
    get:
      operationId: readContext
      tags: [System & Context]
      summary: Show the current currency, language, customer and checkout choices
      responses: { '200': { description: Success. } }
    patch:
      operationId: updateContext
      tags: [System & Context]
      summary: Switch currency, language, country, address, shipping or payment method
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/ContextChange' } } } }
      responses: { '200': { description: Success. } }
  /currency:
    post:
      operationId: readCurrency
      tags: [System & Context, "Endpoints supporting Criteria "]
      summary: List the currencies that prices can be shown in
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: &criteria { content: { application/json: { schema: { allOf: [{ $ref: '#/components/schemas/Criteria' }] } } } }
      responses: { '200': { description: Success. } }
  /language:
    post:
      operationId: readLanguages
      tags: [System & Context, "Endpoints supporting Criteria "]
      summary: List the languages of the shop
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /country:
    post:
      operationId: readCountry
      tags: [System & Context, "Endpoints supporting Criteria "]
      summary: List the countries that an address can be in
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /country-state/{countryId}:
    post:
      operationId: readCountryState
      tags: [System & Context, "Endpoints supporting Criteria "]
      summary: List the states of a country
      parameters:
        - { name: countryId, in: path, required: true, schema: { type: string } }
        - { $ref: '#/components/parameters/language' }
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /salutation:
    post:
      operationId: readSalutation
      tags: [System & Context, "Endpoints supporting Criteria "]
      summary: List the forms of address
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /search:
    post:
      operationId: searchPage
      tags: [Product]
      summary: Search for products by keywords
      parameters:
        - { name: sw-include-seo-urls, in: header, required: false, schema: { type: boolean } }
        - { $ref: '#/components/parameters/language' }
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/Search' } } } }
      responses: { '200': { description: Success. } }
  /search-suggest:
    post:
      operationId: searchSuggest
      tags: [Product]
      summary: Suggest products for the start of a search term
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Suggestion' } } } }
      responses: { '200': { description: Success. } }
  /product-listing/{categoryId}:
    post:
      operationId: readProductListing
      tags: [Product]
      summary: List the products of a category
      parameters:
        - { name: categoryId, in: path, required: true, schema: { type: string } }
        - { name: sw-include-seo-urls, in: header, required: false, schema: { type: boolean } }
        - { $ref: '#/components/parameters/language' }
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/ProductListingCriteria' } } } }
      responses: { '200': { description: Success. } }
  /product:
    post:
      operationId: readProduct
      tags: [Product, "Endpoints supporting Criteria "]
      summary: List products by ids or filters
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /product/{productId}:
    post:
      operationId: readProductDetail
      tags: [Product]
      summary: Show one product with its price and options
      parameters:
        - { name: productId, in: path, required: true, schema: { type: string, pattern: "^[0-9a-f]{32}$'" } }
        - { name: sw-include-seo-urls, in: header, required: false, schema: { type: boolean } }
        - { $ref: '#/components/parameters/language' }
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /product/{productId}/find-variant:
    post:
      operationId: searchProductVariantIds
      tags: [Product]
      summary: Find the variant that has the given options
      parameters:
        - { name: productId, in: path, required: true, schema: { type: string } }
        - { $ref: '#/components/parameters/language' }
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/VariantChoice' } } } }
      responses: { '200': { description: Success. } }
  /product/{productId}/reviews:
    post:
      operationId: readProductReviews
      tags: [Product, "Endpoints supporting Criteria "]
      summary: List the reviews of a product
      parameters:
        - { name: productId, in: path, required: true, schema: { type: string } }
        - { $ref: '#/components/parameters/language' }
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /product/{productId}/cross-selling:
    post:
      operationId: readProductCrossSellings
      tags: [Product]
      summary: List what goes well with a product
      parameters:
        - { name: productId, in: path, required: true, schema: { type: string } }
        - { $ref: '#/components/parameters/language' }
      responses: { '200': { description: Success. } }
  /category:
    post:
      operationId: readCategoryList
      tags: [Category, "Endpoints supporting Criteria "]
      summary: List categories
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /category/{navigationId}:
    post:
      operationId: readCategory
      tags: [Category, "Endpoints supporting Criteria "]
      summary: Show one category
      parameters:
        - { name: navigationId, in: path, required: true, schema: { $ref: '#/components/schemas/Id' } }
        - { name: sw-include-seo-urls, in: header, required: false, schema: { type: boolean } }
        - { $ref: '#/components/parameters/language' }
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /navigation/{activeId}/{rootId}:
    post:
      operationId: readNavigation
      tags: [Category, "Endpoints supporting Criteria "]
      summary: Show a menu as a tree of categories
      parameters:
        - { name: activeId, in: path, required: true, schema: { $ref: '#/components/schemas/NavigationRoot' } }
        - { name: rootId, in: path, required: true, schema: { $ref: '#/components/schemas/NavigationRoot' } }
        - { name: sw-include-seo-urls, in: header, required: false, schema: { type: boolean } }
        - { $ref: '#/components/parameters/language' }
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Navigation' } } } }
      responses: { '200': { description: Success. } }
  /checkout/cart:
    get:
      operationId: readCart
      tags: [Cart]
      summary: Show the cart
      parameters: [{ $ref: '#/components/parameters/language' }]
      responses: { '200': { description: Success., content: { application/json: { schema: { $ref: '#/components/schemas/Cart' } } } } }
    delete:
      operationId: deleteCart
      tags: [Cart]
      summary: Empty the cart
      responses: { '204': { description: Done. } }
  /checkout/cart/line-item:
    post:
      operationId: addLineItem
      tags: [Cart]
      summary: Add products or a promotion code to the cart
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/CartItems' } } } }
      responses: { '200': { description: Success., content: { application/json: { schema: { $ref: '#/components/schemas/Cart' } } } } }
    patch:
      operationId: updateLineItem
      tags: [Cart]
      summary: Change quantities in the cart
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/CartItems' } } } }
      responses: { '200': { description: Success., content: { application/json: { schema: { $ref: '#/components/schemas/Cart' } } } } }
    delete:
      operationId: removeLineItemDeprecated
      tags: [Cart]
      summary: Remove lines from the cart by a query parameter
      deprecated: true
      parameters:
        - { name: ids, in: query, required: true, schema: { type: array, items: { $ref: '#/components/schemas/Id' } } }
        - { $ref: '#/components/parameters/language' }
      responses: { '200': { description: Success., content: { application/json: { schema: { $ref: '#/components/schemas/Cart' } } } } }
  /checkout/cart/line-item/delete:
    post:
      operationId: removeLineItem
      tags: [Cart]
      summary: Remove lines from the cart
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/LineIds' } } } }
      responses: { '200': { description: Success., content: { application/json: { schema: { $ref: '#/components/schemas/Cart' } } } } }
  /shipping-method:
    post:
      operationId: readShippingMethod
      tags: [Payment & Shipping, "Endpoints supporting Criteria "]
      summary: List shipping methods
      parameters:
        - { name: onlyAvailable, in: query, schema: { type: boolean } }
        - { $ref: '#/components/parameters/language' }
      requestBody: *criteria
      responses: { '200': { description: Success. } }
  /payment-method:
    post:
      operationId: readPaymentMethod
      tags: [Payment Method, "Endpoints supporting Criteria "]
      summary: List payment methods
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/PaymentCriteria' } } } }
      responses: { '200': { description: Success. } }
  /handle-payment:
    post:
      operationId: handlePaymentMethod
      tags: [Payment & Shipping]
      summary: Start paying for an order
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Payment' } } } }
      responses: { '200': { description: Success. } }
  /checkout/order:
    post:
      operationId: createOrder
      tags: [Order]
      summary: Place an order for the cart
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/OrderNotes' } } } }
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /order:
    post:
      operationId: readOrder
      tags: [Order, "Endpoints supporting Criteria "]
      summary: List the customer's orders
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Criteria' } } } }
      responses: { '200': { description: Success., content: { application/json: { schema: { $ref: '#/components/schemas/OrderList' } } } } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /order/payment:
    post:
      operationId: orderSetPayment
      tags: [Order]
      summary: Set the payment method of an order that is not paid
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [paymentMethodId, orderId]
              properties: { paymentMethodId: { type: string }, orderId: { type: string } }
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /order/state/cancel:
    post:
      operationId: cancelOrder
      tags: [Order]
      summary: Cancel an order
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/OrderId' } } } }
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/register:
    post:
      operationId: register
      tags: [Login & Registration]
      summary: Register a customer or a guest
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Registration' } } } }
      responses: { '200': { description: Success. } }
  /account/login:
    post:
      operationId: loginCustomer
      tags: [Login & Registration]
      summary: Log a customer in
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Credentials' } } } }
      responses: { '200': { description: Success. } }
  /account/logout:
    post:
      operationId: logoutCustomer
      tags: [Login & Registration]
      summary: Log the customer out
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/customer:
    post:
      operationId: readCustomer
      tags: [Profile, "Endpoints supporting Criteria "]
      summary: Show the customer's profile
      requestBody: *criteria
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
    delete:
      operationId: deleteCustomer
      tags: [Profile]
      summary: Delete the customer's account
      responses: { '204': { description: Done. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/change-profile:
    post:
      operationId: changeProfile
      tags: [Profile]
      summary: Change the customer's name
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Profile' } } } }
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/change-email:
    post:
      operationId: changeEmail
      tags: [Profile]
      summary: Change the customer's e-mail address
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/EmailChange' } } } }
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/list-address:
    post:
      operationId: listAddress
      tags: [Address, "Endpoints supporting Criteria "]
      summary: List the saved addresses
      requestBody: *criteria
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/address:
    post:
      operationId: createCustomerAddress
      tags: [Address]
      summary: Save a new address
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/CustomerAddress' } } } }
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/address/{addressId}:
    patch:
      operationId: updateCustomerAddress
      tags: [Address]
      summary: Change a saved address
      parameters: [{ name: addressId, in: path, required: true, schema: { type: string } }]
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/CustomerAddressBody' } } } }
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
    delete:
      operationId: deleteCustomerAddress
      tags: [Address]
      summary: Delete a saved address
      parameters: [{ name: addressId, in: path, required: true, schema: { type: string } }]
      responses: { '204': { description: Done. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/address/default-shipping/{addressId}:
    patch:
      operationId: defaultShippingAddress
      tags: [Address]
      summary: Make an address the default for shipping
      parameters: [{ name: addressId, in: path, required: true, schema: { type: string } }]
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /account/address/default-billing/{addressId}:
    patch:
      operationId: defaultBillingAddress
      tags: [Address]
      summary: Make an address the default for billing
      parameters: [{ name: addressId, in: path, required: true, schema: { type: string } }]
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /customer/wishlist:
    post:
      operationId: readCustomerWishlist
      tags: [Wishlist, "Endpoints supporting Criteria "]
      summary: List the products on the wishlist
      parameters: [{ $ref: '#/components/parameters/language' }]
      requestBody: *criteria
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /customer/wishlist/add/{productId}:
    post:
      operationId: addProductOnWishlist
      tags: [Wishlist]
      summary: Put a product on the wishlist
      parameters: [{ name: productId, in: path, required: true, schema: { $ref: '#/components/schemas/Id' } }]
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]
  /customer/wishlist/delete/{productId}:
    delete:
      operationId: deleteProductOnWishlist
      tags: [Wishlist]
      summary: Take a product off the wishlist
      parameters: [{ name: productId, in: path, required: true, schema: { $ref: '#/components/schemas/Id' } }]
      responses: { '200': { description: Success. } }
      security: [{ ApiKey: [], ContextToken: [] }]

components:
  securitySchemes:
    ApiKey: { type: apiKey, name: sw-access-key, in: header }
    ContextToken: { type: apiKey, name: sw-context-token, in: header }
  parameters:
    language: { name: sw-language-id, in: header, required: false, schema: { $ref: '#/components/schemas/Id' } }
  schemas:
    Id: { type: string, pattern: '^[0-9a-f]{32}$' }
    Criteria:
      type: object
      properties:
        page: { type: integer, description: Counted from 1. }
        limit: { type: integer, description: Entries per page. }
        term: { type: string, description: Words to look for. }
        ids: { type: array, items: { type: string } }
        filter: { $ref: '#/components/schemas/Filters' }
        post-filter: { $ref: '#/components/schemas/Filters' }
        sort: { type: array, items: { $ref: '#/components/schemas/Sort' } }
        # Fault: the shop takes an object keyed by name.
        associations: { type: array, items: { $ref: '#/components/schemas/Association' } }
        total-count-mode: { type: string, default: none, enum: [none, exact, next-pages] }
        includes: { $ref: '#/components/schemas/Include' }
    Association: { type: object, additionalProperties: { $ref: '#/components/schemas/Criteria' } }
    Include:
      type: object
      description: The fields to keep, keyed by the apiAlias of each object.
      additionalProperties: { type: array, items: { type: string } }
    Filters:
      type: array
      items:
        anyOf:
          - { $ref: '#/components/schemas/SimpleFilter' }
          - { $ref: '#/components/schemas/EqualsFilter' }
          - { $ref: '#/components/schemas/MultiNotFilter' }
          - { $ref: '#/components/schemas/RangeFilter' }
    SimpleFilter:
      type: object
      required: [type, field, value]
      properties:
        type: { type: string, enum: [contains, equalsAny, prefix, suffix] }
        field: { type: string }
        value: { type: string }
    EqualsFilter:
      type: object
      required: [type, field, value]
      properties:
        type: { type: string, enum: [equals] }
        field: { type: string }
        # Fault: OpenAPI 3.0 has no null type.
        value: { oneOf: [{ type: string }, { type: number }, { type: boolean }, { type: 'null' }] }
    MultiNotFilter:
      type: object
      required: [type, operator, queries]
      properties:
        type: { type: string, enum: [multi, not] }
        operator: { type: string, enum: [AND, and, OR, or] }
        queries: { $ref: '#/components/schemas/Filters' }
    RangeFilter:
      type: object
      required: [type, field, parameters]
      properties:
        type: { type: string, enum: [range] }
        field: { type: string }
        parameters:
          type: object
          properties: { gte: { type: number }, gt: { type: number }, lte: { type: number }, lt: { type: number } }
    Sort:
      type: object
      required: [field, order]
      properties: { field: { type: string }, order: { type: string, enum: [ASC, DESC] } }
    ProductListingCriteria:
      allOf:
        - { $ref: '#/components/schemas/Criteria' }
        - type: object
          properties:
            order: { type: string, description: 'A sorting key such as name-asc, price-asc or topseller.' }
            p: { type: integer, default: 1, description: The page to show. }
            # Fault: prices may have decimals.
            min-price: { type: integer, minimum: 0, default: 0 }
            max-price: { type: integer, minimum: 0, default: 0 }
            manufacturer: { type: string, description: Manufacturer ids joined by a vertical bar. }
            properties: { type: string, description: Option ids joined by a vertical bar. }
    Suggestion:
      type: object
      required: [search]
      properties:
        search: { type: string, description: What the shopper is looking for. }
        no-aggregations: { type: string, nullable: true, description: Any value leaves out the facets. }
    Search:
      allOf: [{ $ref: '#/components/schemas/Suggestion' }, { $ref: '#/components/schemas/ProductListingCriteria' }]
    VariantChoice:
      type: object
      required: [options]
      properties: { options: { type: array, items: { type: string } }, switchedGroup: { type: string } }
    NavigationRoot:
      oneOf:
        - { $ref: '#/components/schemas/Id' }
        - { type: string, enum: [main-navigation, footer-navigation, service-navigation] }
    Navigation:
      allOf:
        - { $ref: '#/components/schemas/Criteria' }
        - { type: object, properties: { depth: { type: integer, format: int32, description: Levels to load. } } }
    PaymentCriteria:
      allOf:
        - { $ref: '#/components/schemas/Criteria' }
        - { type: object, properties: { onlyAvailable: { type: boolean } } }
    ContextChange:
      type: object
      properties:
        currencyId: { $ref: '#/components/schemas/Id' }
        languageId: { $ref: '#/components/schemas/Id' }
        countryId: { $ref: '#/components/schemas/Id' }
        billingAddressId: { $ref: '#/components/schemas/Id' }
        shippingAddressId: { $ref: '#/components/schemas/Id' }
        paymentMethodId: { $ref: '#/components/schemas/Id' }
        shippingMethodId: { $ref: '#/components/schemas/Id' }
    CartItems:
      type: object
      properties: { items: { type: array, items: { $ref: '#/components/schemas/LineItem' } } }
    LineItem:
      type: object
      # Fault: adding needs no id, and changing needs no type.
      required: [id, type]
      properties:
        id: { type: string, description: The id of the line. }
        type: { type: string, enum: [product, credit, custom, promotion, discount, container, quantity] }
        referencedId: { type: string, description: A product id or a promotion code. }
        quantity: { type: number }
        label: { type: string }
        children: { type: array, items: { $ref: '#/components/schemas/LineItem' } }
    LineIds:
      type: object
      required: [ids]
      properties: { ids: { type: array, minItems: 1, items: { $ref: '#/components/schemas/Id' } } }
    Cart:
      type: object
      properties:
        token: { type: string }
        lineItems: { type: array, items: { $ref: '#/components/schemas/LineItem' } }
        # Fault: an object as soon as there is an error.
        errors: { type: array, items: { type: object } }
        # Fault: null when there is none.
        customerComment: { type: string }
    OrderNotes:
      type: object
      # Fault: the shop also takes the cart's hash.
      properties: { customerComment: { type: string }, affiliateCode: { type: string }, campaignCode: { type: string } }
    OrderId:
      type: object
      required: [orderId]
      properties: { orderId: { $ref: '#/components/schemas/Id' } }
    OrderList:
      type: object
      # Fault: an object with `elements`.
      properties: { orders: { type: array, items: { type: object } } }
    Payment:
      type: object
      required: [orderId]
      properties:
        orderId: { $ref: '#/components/schemas/Id' }
        finishUrl: { type: string, description: Where the buyer returns after paying. }
        errorUrl: { type: string, description: Where the buyer returns if paying fails. }
    Credentials:
      type: object
      required: [username, password]
      properties: { username: { type: string, description: The e-mail address. }, password: { type: string } }
    Registration:
      type: object
      # Fault: guests need no password, and few shops need a salutation or acceptedDataProtection.
      required: [email, password, salutationId, firstName, lastName, acceptedDataProtection, storefrontUrl, billingAddress]
      properties:
        email: { type: string }
        password: { type: string }
        salutationId: { type: string }
        title: { type: string }
        firstName: { type: string }
        lastName: { type: string }
        guest: { type: boolean, default: false }
        acceptedDataProtection: { type: boolean }
        storefrontUrl: { type: string, description: One of the sales channel's domains. }
        billingAddress: { $ref: '#/components/schemas/CustomerAddress' }
        shippingAddress: { $ref: '#/components/schemas/CustomerAddress' }
    Profile:
      type: object
      required: [salutationId, firstName, lastName]
      properties:
        salutationId: { type: string }
        title: { type: string }
        firstName: { type: string }
        lastName: { type: string }
    EmailChange:
      type: object
      required: [email, emailConfirmation, password]
      properties: { email: { type: string }, emailConfirmation: { type: string }, password: { type: string } }
    CustomerAddressBody:
      type: object
      required: [countryId, firstName, lastName, city, street]
      properties: &address
        countryId: { $ref: '#/components/schemas/Id' }
        salutationId: { $ref: '#/components/schemas/Id' }
        firstName: { type: string }
        lastName: { type: string }
        company: { type: string }
        street: { type: string }
        zipcode: { type: string }
        city: { type: string }
        phoneNumber: { type: string }
    CustomerAddress:
      type: object
      # Fault: the shop makes both ids itself.
      required: [id, customerId, countryId, firstName, lastName, city, street]
      properties:
        <<: *address
        id: { $ref: '#/components/schemas/Id' }
        customerId: { $ref: '#/components/schemas/Id' }
