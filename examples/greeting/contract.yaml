shape:
  types: [Greeting]
  functions: [wave]
  supertypes: [View]
  imports: [SwiftUI]
  texts: [Good morning]
