"""Not public: any name in here may change in any release."""
