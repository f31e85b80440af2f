decision: investigate
by: shop team
