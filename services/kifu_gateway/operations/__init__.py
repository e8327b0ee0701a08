"""What the public API does, apart from any transport. Each module has a class of operations.

Each public method is `async def snake_case(who, request)` for a method of GatewayService. The
caller has already been checked against that method's route option.
"""
