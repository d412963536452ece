/**
 * Failures and address ranges, which every module shares. Internal, but for the types that are
 * marked stable.
 */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi;

import org.apiguardian.api.API;
