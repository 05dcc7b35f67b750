import SwiftUI

struct Greeting: View {
    @State private var waves = 0

    var body: some View {
        Button("Good morning") { wave() }
    }

    func wave() {
        waves += 1
    }
}
