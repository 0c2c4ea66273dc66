string name
string state
string type
string[] claimed_interfaces
string[] required_command_interfaces
