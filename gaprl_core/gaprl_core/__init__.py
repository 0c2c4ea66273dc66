"""What every gaprl package shares: geometry, the cell profile and the stages' messages."""
